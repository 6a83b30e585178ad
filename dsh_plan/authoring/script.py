"""Write the POSIX shell script that files drafts. All issue text in it stands in single quotes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from dsh_plan.authoring.ledger import FOLDER, SUFFIX, Key
from dsh_plan.authoring.records import Draft
from dsh_plan.model import Repo

# What a terminal would obey or hide. The script spells these out, so it can be shown, and still files the exact text.
_UNSAFE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\udc80-\udcff\U000e0000-\U000e007f]+"
)

_HEAD = """\
#!/bin/sh
# Made by dsh-plan publish. It files the drafts at its end, and is safe to run again.
# Dollars, backslashes and quotation marks in single quotes are issue text:
# shellcheck disable=SC1003,SC1011,SC1078,SC1079,SC1111,SC1112,SC2016,SC2026,SC2088
set -eu
"""

_ANY_REPO = """\
: "${{GH_REPO:?Set it to OWNER/REPO, the repo to file the issues in.}}"
repo=$(printf '%s' "$GH_REPO" | tr '[:upper:]' '[:lower:]')
case $repo in */*/*) ;; *) repo={host}/$repo ;; esac"""

_FUNCTIONS = r"""
fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

# Sets the draft's line in the ledger. With no number, removes it.
note() {
  entries '$2 != path && !($1 == "?" && ($3 == mark || $3 == former))' >"$ledger.new"
  [ -z "$1" ] || printf '%s %s %s\n' "$1" "$path" "$mark" >>"$ledger.new"
  mv -f "$ledger.new" "$ledger"
}

# Runs an awk program on the ledger, which an editor may have saved.
entries() {
  LC_ALL=C awk -v path="$path" -v mark="$mark" -v former="$former" '
    BEGIN { mark = mark ""; former = former "" }
    { sub(/\r$/, ""); sub(/^[^0-9?]*/, "") }
    !NF { next }
    '"$1" "$ledger"
}

# create FILE PATH MARK FORMER_MARK BODY TITLE OPTION... files a draft unless the ledger has it, and sets $number.
create() {
  file=$1 path=$2 mark=$3 former=$4 body=$5 title=$6
  shift 6
  number=$(entries '
    $2 == path { own = $1 }
    $3 == mark || $3 == former { moved = $1 }
    END { print (own != "" ? own : moved) }')
  [ "$number" != '?' ] || look
  case $number in
    '') ;;
    *[!0-9]*) unsure ;;
    *)
      [ -n "$(entries '$2 == path')" ] || note "$number"
      printf '%s is #%s already\n' "$file" "$number"
      return
      ;;
  esac
  note '?'
  status=0
  url=$(printf '%s' "$body" | gh issue create --repo "$repo" --body-file - --title "$title" "$@" 2>"$said") || status=$?
  cat "$said" >&2
  number=$(printf '%s\n' "$url" | sed -n 's|.*/issues/\([0-9][0-9]*\).*|\1|p' | tail -n 1)
  if [ -n "$number" ]; then
    note "$number"
    printf '%s is now %s\n' "$file" "$url"
    [ "$status" -eq 0 ] || fail "gh made #$number and then failed. Check that issue, and run this again."
  # gh names GraphQL in each failure that comes after a request was sent, such as a timeout or a refused assignee.
  elif [ "$status" -eq 0 ] || [ "$status" -gt 128 ] || grep -qi graphql "$said"; then
    fail "gh did not say whether it filed $file. Run this again: it looks on GitHub before it goes on."
  else
    note ''
    fail "gh did not file $file. Mend the cause and run this again; it goes on from here."
  fi
}

# After an attempt with no answer, sets $number to the issue with the draft's title, or to nothing if there is none.
look() {
  [ -n "$(entries '$1 == "?" && ($3 == mark || $3 == former)')" ] || unsure
  latest=$(gh issue list --repo "$repo" --author @me --state all --limit 100 --json number,title \
    --jq '(.[] | "\(.number) \(.title)"), "end"' </dev/null) || unsure
  [ "$(printf '%s\n' "$latest" | tail -n 1)" = end ] || unsure
  taken=" $(entries '{ printf "%s ", $1 }')"
  while read -r number found; do
    case $taken in *" $number "*) continue ;; esac
    if [ "$found" = "$title" ]; then
      note "$number"
      printf 'warning: %s reached GitHub as #%s. Check its assignees.\n' "$file" "$number" >&2
      return
    fi
  done <<LATEST
$latest
LATEST
  number=
}

unsure() {
  fail "$file may or may not have been filed; look on GitHub.
In $ledger, replace the ? with its number, or delete that line if there is no such issue."
}

command -v gh >/dev/null || fail 'gh is not installed. See https://cli.github.com.'
umask 077
mkdir -p "${ledger%/*}"
touch "$ledger"
mkdir "$ledger.lock" 2>/dev/null ||
  fail "Another script is filing issues here. If none is, remove the folder $ledger.lock."
said=$ledger.lock/said
trap 'rm -f "$said"; rmdir "$ledger.lock"' EXIT
trap 'exit 130' HUP INT PIPE TERM
"""


@dataclass(frozen=True, slots=True)
class Filing:
    """One issue to create. `former` is its key before its file was renamed.

    In `body`, an integer stands for the number that the filing at that index gets.
    """

    draft: Draft
    key: Key
    former: Key | None
    body: tuple[str | int, ...]


def write_script(filings: Sequence[Filing], repo: Repo | None, data_folder: Path, default_host: str) -> str:
    """With no repo, the script takes one from `GH_REPO` when it runs."""
    named = f"repo={_word(f'{repo.host}/{repo.slug}')}" if repo else _ANY_REPO.format(host=_word(default_host))
    ledger = f'ledger={_word((data_folder / FOLDER).as_posix())}"/$repo{SUFFIX}"'
    wanted = {part for filing in filings for part in filing.body if isinstance(part, int)}
    calls = (
        _call(filing) + (f"{_variable(at)}=$number\n" if at in wanted else "") for at, filing in enumerate(filings)
    )
    return "\n".join([_HEAD, named, ledger, _FUNCTIONS, *calls])


def _call(filing: Filing) -> str:
    draft = filing.draft
    body = "".join(
        _word("".join(map(str, parts))) if is_text else "".join(f'"${{{_variable(int(at))}}}"' for at in parts)
        for is_text, parts in groupby(filing.body, lambda part: isinstance(part, str))
    )
    options = chain(
        (("--label", _one_item(label)) for label in draft.labels),
        (("--assignee", _one_item(login)) for login in draft.assignees),
        [("--milestone", draft.milestone)] if draft.milestone else [],
    )
    flags = "".join(f" {flag} {_word(value)}" for flag, value in options)
    key, former = filing.key, filing.former or filing.key
    names = f"{_word(draft.name)} {_word(key.path)} {key.mark} {former.mark}"
    return f"create {names} \\\n{body} {_word(draft.title)}{flags}\n"


def _variable(index: int) -> str:
    return f"issue_{index + 1}"


def _one_item(text: str) -> str:
    """gh reads these options as comma-separated values."""
    return '"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text


def _word(text: str) -> str:
    def spelled(run: re.Match[str]) -> str:
        escapes = "".join(f"\\{byte:03o}" for byte in run[0].encode(errors="surrogateescape"))
        return f"""'"$(printf '{escapes}')"'"""

    return "'" + _UNSAFE.sub(spelled, text.replace("'", "'\\''")) + "'"
