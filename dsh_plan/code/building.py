"""Bring the index up to a commit. Only what it lacks is read, and each batch that is done is kept."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from dsh_plan.code.clone import CloneReader, Head, is_handwritten
from dsh_plan.code.index import CodeIndex, IndexView, Kind, NewDocument
from dsh_plan.code.words import count_terms, file_terms

MOST_FILES = 50_000

_READ_OF_A_FILE, _READ_OF_A_MESSAGE = 200_000, 500
# A commit that changes more says little about any of them.
_WIDEST_COMMIT = 30
_COMMITS_AT_ONCE, _TERMS_AT_ONCE = 5000, 500_000
# In commits, so that a quiet project and a busy one are treated alike.
_CHURN_SPAN, _CHURN_HALF_LIFE = 2000, 200

Report = Callable[[str, int, int], None]


def build_view(index: CodeIndex, clone: CloneReader, head: Head, report: Report) -> IndexView:
    """`report` is told the stage, how much of it is done and how much there is. It may raise to stop the work."""
    history = clone.history(head)
    commits = _indexed(index, "commit", history, lambda new: _commits(index, clone, new, report))
    churn: defaultdict[int, float] = defaultdict(float)
    with index.reading():
        for age, name in enumerate(history[:_CHURN_SPAN]):
            for path_id in index.change(commits[name][0]).paths:
                churn[path_id] += 0.5 ** (age / _CHURN_HALF_LIFE)
    files = clone.files(head)
    if len(files) > MOST_FILES:
        busy = {path: churn[id] for path, (id, _) in index.find("path", files).items()}
        first = sorted(files, key=lambda path: (-busy.get(path, 0), path.count("/"), path))[:MOST_FILES]
        files = {path: files[path] for path in first}
    paths = _paths(index, files)
    at_hand = dict.fromkeys(filter(None, files.values()))
    blobs = _indexed(index, "blob", at_hand, lambda new: _blobs(clone, new, report))
    blob_of = {path: blobs.get(files[path] or "", (0, 0)) for path in sorted(files)}
    kept = [path for path, (_, length) in blob_of.items() if length >= 0]
    lengths, totals = array("I", [0]) * (index.last_id() + 1), []
    for documents in ({blob_of[path] for path in kept}, {paths[path] for path in kept}, set(commits.values())):
        for id, length in documents:
            lengths[id] = length
        totals += [len(documents), sum(length for _, length in documents)]
    path_ids = [paths[path][0] for path in kept]
    blob_ids = [blob_of[path][0] for path in kept]
    return IndexView(kept, path_ids, blob_ids, [churn[id] for id in path_ids], lengths, totals)


def _indexed(
    index: CodeIndex, kind: Kind, keys: Collection[str], read: Callable[[Sequence[str]], Iterable[NewDocument]]
) -> dict[str, tuple[int, int]]:
    """The id and length of each document, after those that were not there have been read and added."""
    found = index.find(kind, keys)
    if new := [key for key in keys if key not in found]:
        batch, terms = [], 0
        for entry in read(new):
            batch.append(entry)
            if (terms := terms + len(entry.terms or ())) > _TERMS_AT_ONCE or len(batch) == _COMMITS_AT_ONCE:
                index.add(kind, batch)
                batch, terms = [], 0
        index.add(kind, batch)
    return found | index.find(kind, new)


def _paths(index: CodeIndex, paths: Collection[str]) -> dict[str, tuple[int, int]]:
    return _indexed(index, "path", paths, lambda new: (NewDocument(path, count_terms(path.encode())) for path in new))


def _commits(index: CodeIndex, clone: CloneReader, names: Sequence[str], report: Report) -> Iterator[NewDocument]:
    for at in range(0, len(names), _COMMITS_AT_ONCE):
        report("commits", at, len(names))
        commits = list(clone.commits(names[at : at + _COMMITS_AT_ONCE]))
        paths = _paths(index, {path for one in commits if len(one.paths) <= _WIDEST_COMMIT for path in one.paths})
        for one in commits:
            if 0 < len(one.paths) <= _WIDEST_COMMIT:
                message = one.message[:_READ_OF_A_MESSAGE]
                subject = message.partition(b"\n")[0].decode(errors="replace").strip()
                yield NewDocument(
                    one.name, count_terms(message), one.time, subject, [paths[path][0] for path in one.paths]
                )
            else:
                yield NewDocument(one.name, {})


def _blobs(clone: CloneReader, blobs: Sequence[str], report: Report) -> Iterator[NewDocument]:
    for done, (blob, content) in enumerate(clone.contents(blobs)):
        if not done % 50:
            report("files", done, len(blobs))
        is_read = content is not None and is_handwritten(content)
        yield NewDocument(blob, file_terms((content or b"")[:_READ_OF_A_FILE]) if is_read else None)
