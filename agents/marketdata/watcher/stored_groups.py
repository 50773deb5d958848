"""The groups in the database, where the slow pass leaves them for every watcher and for the next start."""

import hashlib

import msgspec
from django.db.models import F

from agents.marketdata import catalogue
from agents.marketdata.watcher.index import GroupIndex, WatchedGroup
from agents.marketdata.watcher.shares import Share
from agents.marketdata.watcher.slimming import Sharing
from agents.markets.market import Market
from agents.models import StoredFeed, StoredGroup
from agents.relations.groups import Group

# A group's volume only ranks it, so it is stored again once it has changed by this factor.
DRIFT = 2
# Few enough that SQLite's one writer is not held for long.
BATCH = 50

_DATA = msgspec.msgpack.Decoder(tuple[Group, list[Market]])


class GroupWriter:
    def __init__(self, stored: StoredFeed) -> None:
        self.stored = stored
        self._last = GroupIndex((), {})

    def write(self, index: GroupIndex) -> None:
        """Bring the stored groups in line with an index. Only those that differ are written."""
        if index is self._last:
            return
        rows = self.stored.groups.values_list("key", "digest", "volume")
        known = {key: (digest, volume) for key, digest, volume in rows}
        gone = [key for key in known if key not in index.groups]
        for keys in catalogue.batches(gone, BATCH):
            self.stored.groups.filter(key__in=keys).delete()
        doubted = [
            each
            for key, each in index.groups.items()
            if key not in known
            or each is not self._last.groups.get(key)
            or _has_drifted(known[key][1], index.volumes[key])
        ]
        written = sum(self._write(batch, index, known) for batch in catalogue.batches(doubted, BATCH))
        # After a restart, the last writer may have stopped before it could say so.
        if gone or written or not self._last.groups:
            StoredFeed.objects.filter(pk=self.stored.pk).update(groups_version=F("groups_version") + 1)
        self._last = index

    def _write(
        self, batch: list[WatchedGroup], index: GroupIndex, known: dict[str, tuple[str, float]]
    ) -> int:
        rows = [
            row
            for row in (self._row(each, index.volumes[each.key]) for each in batch)
            if (old := known.get(row.key)) is None or old[0] != row.digest or _has_drifted(old[1], row.volume)
        ]
        if rows:
            StoredGroup.objects.bulk_create(
                rows,
                update_conflicts=True,
                update_fields=["digest", "volume", "data"],
                unique_fields=["feed", "key"],
            )
        return len(rows)

    def _row(self, watched: WatchedGroup, volume: float) -> StoredGroup:
        data = msgspec.msgpack.encode((watched.group, list(watched.markets.values())))
        digest = hashlib.blake2b(data, digest_size=12).hexdigest()
        return StoredGroup(feed=self.stored, key=watched.key, digest=digest, volume=volume, data=data)


class GroupReader:
    def __init__(self, stored: StoredFeed) -> None:
        self.stored = stored
        self._read_for: tuple[int, Share] | None = None
        self._groups: dict[str, WatchedGroup] = {}

    def news(self, share: Share) -> GroupIndex | None:
        """The share's groups, if they may have changed since the last call. Only changed ones are read."""
        version = StoredFeed.objects.values_list("groups_version", flat=True).get(pk=self.stored.pk)
        if not version or self._read_for == (version, share):
            return None
        listed = self.stored.groups.values_list("key", "digest", "volume").iterator()
        own = [row for row in listed if share.owns(row[0])]
        groups = {digest: self._groups[digest] for _, digest, _ in own if digest in self._groups}
        for keys in catalogue.batches(key for key, digest, _ in own if digest not in groups):
            sharing = Sharing()
            for key, digest, data in self.stored.groups.filter(key__in=keys).values_list(
                "key", "digest", "data"
            ):
                group, markets = _DATA.decode(data)
                for relation in group.relations:
                    sharing.of(relation)
                groups[digest] = WatchedGroup(key, group, {each.id: sharing.of(each) for each in markets})
        self._groups, self._read_for = groups, (version, share)
        return GroupIndex(groups.values(), {key: volume for key, _, volume in own})


def _has_drifted(old: float, new: float) -> bool:
    return max(old, new) > DRIFT * min(old, new)
