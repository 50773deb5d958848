"""Going live through a real `up`, and signing with a stand-in for a browser's wallet."""

import json

from eth_account import Account
from eth_utils import decode_hex
from playwright.sync_api import expect

from tests.dashboard.authenticator import Authenticator
from tests.dashboard.tabs import PHONE, flaws, go, logged_in, press, wait_until_live
from tests.exchange.accounts import SPENDERS, millionths
from tests.exchange.signatures import EOA
from tests.running_desk import ForkedDesk
from tests.venues.polymarket.trader import KEY, address_of

ADDRESS = address_of(KEY, EOA)
# A real extension rejects with an error object, not with a thrown Python exception.
PROVIDER = """window.ethereum = {async request(asked) {
    const reply = await window.askExtension(asked.method, asked.params);
    if (reply === "declined") throw {code: 4001, message: "User rejected the request."};
    return reply;
}}"""


class Extension:
    """It starts on the wrong chain, and its user declines the second permit once."""

    def __init__(self, chain):
        self.chain, self.chain_id, self.permits = chain, "0x1", 0

    def ask(self, method, params):
        match method, params:
            case "eth_requestAccounts", _:
                return [ADDRESS]
            case "eth_chainId", _:
                return self.chain_id
            case "wallet_switchEthereumChain", [{"chainId": chain_id}]:
                self.chain_id = chain_id
                return None
            case "eth_signTypedData_v4", [_, typed]:
                self.permits += 1
                signed = Account.sign_typed_data(KEY, full_message=json.loads(typed))
                return "declined" if self.permits == 2 else signed.signature.to_0x_hex()
            case "eth_sendTransaction", [sent] if sent["chainId"] == self.chain_id:
                return self.chain.submit(ADDRESS, [(sent["to"], decode_hex(sent["data"]))])
        raise AssertionError(f"The page asked for {method}.")


def set_up_second_factor(tab, desk):
    tab.goto("/security/second-factor/")
    tab.get_by_label("Current password").fill(desk.password)
    press(tab, "Continue")
    tab.get_by_label("Code", exact=True).fill(Authenticator(tab.locator("#key").inner_text()).code())
    press(tab, "Turn it on")
    expect(tab.locator("#codes")).to_be_visible()


def go_live(tab):
    go(tab, "Wallet")
    tab.get_by_role("link", name="Go live").click()
    tab.get_by_label("Allocation").fill("600")
    tab.get_by_label("to confirm").fill("real money")
    tab.get_by_label("without alerts").check()
    assert flaws(tab) == []
    press(tab, "Go live")
    expect(tab.get_by_text("Halted until signed")).to_be_visible(timeout=120_000)
    wait_until_live(tab)


def test_an_admin_goes_live_signs_in_the_browser_and_books_a_deposit(browser, exchange, tmp_path):
    account = exchange.accounts.fund(ADDRESS, 1000, approved=False)
    account.shares[exchange.markets.add("Will the ferry run on Sunday?").tokens[0]] = millionths(25)
    exchange.activity[ADDRESS].append({"type": "DEPOSIT", "timestamp": 1_790_000_000, "usdc_size": 1000})
    variables = {**exchange.environment, "POLY_FUNDER_ADDRESS": ADDRESS, "POLY_PRIVATE_KEY": KEY}
    with (
        ForkedDesk(tmp_path, **variables) as desk,
        logged_in(browser, desk.start("--feed", "polymarket")) as tabs,
    ):
        tab, said = tabs
        tab.expose_function("askExtension", Extension(exchange.chain).ask)
        tab.add_init_script(PROVIDER)
        set_up_second_factor(tab, desk)
        said.clear()
        go_live(tab)
        expect(tab.locator("#holdings")).to_contain_text("25 Yes External")
        assert flaws(tab) == []

        press(tab, "Sign with this browser's wallet")
        expect(tab.get_by_role("alert").get_by_text("User rejected")).to_be_visible(timeout=60_000)
        press(tab, "Sign with this browser's wallet")
        expect(tab.get_by_text("Approvals to sign")).to_be_hidden(timeout=60_000)
        assert [account.allowances[spender] for spender in SPENDERS] == [millionths(1000)] * 4
        assert (exchange.chain.contracts.permit_nonces[ADDRESS], len(exchange.chain.sent)) == (4, 11)

        account.cash += millionths(40)
        tab.set_viewport_size(PHONE["viewport"])
        press(tab, "Check now")
        expect(tab.locator("#differences")).to_contain_text("40 dollars more")
        assert flaws(tab) == []
        press(tab, "Book the difference")
        expect(tab.locator("#cash")).to_contain_text("$440.00")
        assert desk.json("doctor")["ok"]
        assert said == []
