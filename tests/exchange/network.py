"""The chain that the exchange is on. The rest of it knows each contract by its address on Polygon."""

from dataclasses import dataclass, field


@dataclass
class Network:
    chain_id: int = 137
    # Addresses on this chain, by those on Polygon, where the two differ. All are in lower case.
    moved: dict = field(default_factory=dict)

    def address_of(self, contract):
        return self.moved.get(contract, contract)

    def contract_at(self, address):
        """Nothing is left where a contract that has moved is on Polygon."""
        on_polygon = {here: there for there, here in self.moved.items()}
        return None if address.lower() in self.moved else on_polygon.get(address.lower(), address.lower())


network = Network()
