"""What the user told us. It cannot be fetched again, so a JSON copy stands beside the store."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path

from dsh_plan.backlog import Answer, Claim, Judgment, Override, Overrides, Ruling, Tier
from dsh_plan.disk import decode, write_atomically
from dsh_plan.errors import StoreError
from dsh_plan.model import Json, Ref
from dsh_plan.store.database import Database, aside_path, decoding

_FORMAT = 1


@decoding()
def load_overrides(database: Database) -> tuple[Overrides, int, bool]:
    """The overrides, their serial, and whether the store and the copy agree.

    The newer of the two counts: the store is behind after damage, a power cut or its removal. The serial grows with
    every change, also one that reached the copy and never the store.
    """
    newest, copy = _read_both(database)
    return _from_json(newest), int(newest.get("serial", 0)), database.get("overrides") == copy


def read_overrides(database: Database) -> Overrides:
    return load_overrides(database)[0]


def overrides_serial(database: Database) -> int:
    return load_overrides(database)[1]


def write_overrides(database: Database, overrides: Overrides, serial: int | None = None) -> bool:
    """Call inside `writing`, whose lock also puts the copies in order. False if they no longer have that `serial`."""
    newest, copy = _read_both(database)
    if serial not in (None, newest.get("serial", 0)):
        return False
    _keep(database, {"format": _FORMAT, "serial": newest.get("serial", 0) + 1} | _to_json(overrides), copy)
    return True


def restore_overrides(database: Database) -> None:
    """Have them in both places again, after either was lost. Call inside `writing`."""
    newest, copy = _read_both(database)
    if not database.read_only and database.get("overrides") != copy:
        _keep(database, newest, copy)


def _keep(database: Database, values: Json, copy: Json | None) -> None:
    path = _copy_path(database)
    if path.exists() and copy is None:
        write_atomically(aside := aside_path(path), path.read_bytes())
        database.warn("damaged-store", f"The damaged copy of the overrides is kept as {aside}.")
    database.set("overrides", values)
    write_atomically(path, json.dumps(values, indent=1) + "\n")


def _copy_path(database: Database) -> Path:
    return database.path.with_suffix(".overrides.json")


def _read_both(database: Database) -> tuple[Json, Json | None]:
    """The newer values, and those of the copy if it is there and sound."""
    stored: Json = database.get("overrides", {})
    copy = _read_copy(database, stored)
    return copy if copy and copy["serial"] > stored.get("serial", 0) else stored, copy


def _read_copy(database: Database, stored: Json) -> Json | None:
    path = _copy_path(database)
    if not path.exists():
        return None
    try:
        copy: Json = json.loads(decode(path.read_bytes()))
        if copy["format"] > _FORMAT:
            raise StoreError(f"{path} was written by a later dsh-plan, and is left untouched.", "Upgrade dsh-plan.")
        _from_json(copy)
        copy["serial"] = int(copy["serial"])
        # Every change raises the serial, so two that differ under one serial show an edit by hand.
        if copy["serial"] != stored.get("serial") or copy == stored:
            return copy
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {error.strerror}.", "Check its owner and permissions.") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        if not stored:
            raise StoreError(f"{path} is damaged, and is the only copy.", "Fix it, or move it away.") from None
    database.warn("damaged-store", f"{path} was damaged or edited, so the overrides in the store are used instead.")
    return None


def _to_json(overrides: Overrides) -> Json:
    return {
        "marks": [mark.to_json() for mark in overrides.marks],
        "claims": [asdict(claim) for claim in overrides.claims],
        "added": [[number, str(ref)] for number, ref in overrides.added],
        "lifted": [[number, str(ref)] for number, ref in overrides.lifted],
        "groups": overrides.groups,
        "apart": overrides.apart,
        "corrections": [_correction_json(one) for one in overrides.corrections],
        "tiers": [asdict(tier) for tier in overrides.tiers],
        "rulings": [ruling._asdict() for ruling in overrides.rulings],
    }


def _correction_json(one: Judgment) -> Json:
    row = {"question": one.question, "issues": one.issues, "answer": one.answer}
    return row | {"recorded": one.recorded._asdict(), "at": one.at}


def _from_json(values: Json) -> Overrides:
    return Overrides(
        marks=tuple(Override(**mark) for mark in values.get("marks", ())),
        claims=tuple(Claim(**row | {"issues": tuple(row["issues"])}) for row in values.get("claims", ())),
        added=tuple((number, Ref.parse(ref)) for number, ref in values.get("added", ())),
        lifted=tuple((number, Ref.parse(ref)) for number, ref in values.get("lifted", ())),
        groups=tuple(map(tuple, values.get("groups", ()))),
        apart=tuple(values.get("apart", ())),
        corrections=tuple(
            Judgment(**row | {"issues": tuple(row["issues"]), "recorded": Answer(**row["recorded"])}, corrected=True)
            for row in values.get("corrections", ())
        ),
        tiers=tuple(map(Tier.from_json, values.get("tiers", ()))),
        rulings=tuple(Ruling(**row) for row in values.get("rulings", ())),
    )
