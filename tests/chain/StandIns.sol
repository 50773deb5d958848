// SPDX-License-Identifier: MIT
// What stands around the real Conditional Tokens contract on the test chain. These have the functions
// that the desk calls on Polymarket's own contracts, and none of their checks. Anyone can mint.
pragma solidity ^0.8.24;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC20Permit} from "@openzeppelin/contracts/token/ERC20/extensions/ERC20Permit.sol";
import {IERC1155} from "@openzeppelin/contracts/token/ERC1155/IERC1155.sol";
import {ERC1155Holder} from "@openzeppelin/contracts/token/ERC1155/utils/ERC1155Holder.sol";

interface Ledger is IERC1155 {
    function splitPosition(address, bytes32, bytes32, uint256[] calldata, uint256) external;
    function mergePositions(address, bytes32, bytes32, uint256[] calldata, uint256) external;
    function redeemPositions(address, bytes32, bytes32, uint256[] calldata) external;
    function getCollectionId(bytes32, bytes32, uint256) external view returns (bytes32);
    function getPositionId(address, bytes32) external pure returns (uint256);
}

Ledger constant LEDGER = Ledger(0x4D97DCd97eC945f40cF65F87097ACe5EA0476045);
Dollar constant PUSD = Dollar(0xC011a7E12a19f7B1f670d46F03B03f3342E82DFB);
Dollar constant BACKING = Dollar(0x2791Bca1f2de4661ED88A30C99A7a9449Aa84174);

contract Dollar is ERC20Permit {
    constructor() ERC20("Polymarket USD", "pUSD") ERC20Permit("Polymarket USD") {}

    function mint(address to, uint256 amount) external {
        _mint(to, amount);
    }
}

// Shares are backed by one dollar token, and their holders are paid in the other.
contract Adapter is ERC1155Holder {
    function tokenOf(bytes32 condition, uint256 slot) public view returns (uint256) {
        return LEDGER.getPositionId(address(BACKING), LEDGER.getCollectionId(0, condition, 1 << slot));
    }

    function issue(bytes32 condition, address to, uint256 amount) external {
        uint256[] memory both = new uint256[](2);
        (both[0], both[1]) = (1, 2);
        BACKING.mint(address(this), amount);
        BACKING.approve(address(LEDGER), amount);
        LEDGER.splitPosition(address(BACKING), 0, condition, both, amount);
        for (uint256 slot; slot < 2; slot++) {
            LEDGER.safeTransferFrom(address(this), to, tokenOf(condition, slot), amount, "");
        }
    }

    function mergePositions(address, bytes32, bytes32 condition, uint256[] calldata sets, uint256 amount)
        external
        paysWhatItFrees
    {
        for (uint256 slot; slot < 2; slot++) {
            LEDGER.safeTransferFrom(msg.sender, address(this), tokenOf(condition, slot), amount, "");
        }
        LEDGER.mergePositions(address(BACKING), 0, condition, sets, amount);
    }

    function redeemPositions(address, bytes32, bytes32 condition, uint256[] calldata sets) external paysWhatItFrees {
        for (uint256 slot; slot < 2; slot++) {
            uint256 token = tokenOf(condition, slot);
            LEDGER.safeTransferFrom(msg.sender, address(this), token, LEDGER.balanceOf(msg.sender, token), "");
        }
        LEDGER.redeemPositions(address(BACKING), 0, condition, sets);
    }

    modifier paysWhatItFrees() {
        uint256 before = BACKING.balanceOf(address(this));
        _;
        PUSD.mint(msg.sender, BACKING.balanceOf(address(this)) - before);
    }
}

// Settles a purchase from its own stock, within the buyer's allowance.
contract Exchange is ERC1155Holder {
    event OrderFilled(
        bytes32 indexed order, address indexed maker, address indexed taker,
        uint8 side, uint256 token, uint256 given, uint256 received, uint256 fee, bytes32 builder, bytes32 metadata
    );

    function sell(bytes32 order, address buyer, uint256 token, uint256 dollars, uint256 shares, uint256 fee) external {
        PUSD.transferFrom(buyer, address(this), dollars + fee);
        LEDGER.safeTransferFrom(address(this), buyer, token, shares, "");
        emit OrderFilled(order, buyer, address(this), 0, token, dollars, shares, fee, 0, 0);
    }
}

contract Multicall {
    struct Question { address to; bool mayFail; bytes data; }
    struct Answer { bool succeeded; bytes data; }

    function aggregate3(Question[] calldata questions) external returns (Answer[] memory answers) {
        answers = new Answer[](questions.length);
        for (uint256 i; i < questions.length; i++) {
            (answers[i].succeeded, answers[i].data) = questions[i].to.call(questions[i].data);
        }
    }

    function getEthBalance(address owner) external view returns (uint256) {
        return owner.balance;
    }
}
