"""Write the POSIX shell script that files drafts. All issue text in it stands in single quotes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from dsh_plan.drafts.ledger import key_of
from dsh_plan.drafts.recognition import Recognition
from dsh_plan.drafts.records import Draft
from dsh_plan.model import Repo

# What a terminal would obey or hide. The script spells these out, so it can be shown, and still files the exact text.
_UNSAFE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\udc80-\udcff\U000e0000-\U000e007f]+"
)

_HEAD = """\
#!/bin/sh
# Made by dsh-plan publish. It files the drafts at its end, and is safe to run again.
# Dollars, backslashes and quotation marks in single quotes are issue text:
# shellcheck disable=SC1003,SC1011,SC1078,SC1079,SC1111,SC1112,SC2016,SC2026,SC2088,SC2317,SC2329
set -eu
"""

_FUNCTIONS = r"""
fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

# Sets the draft's line in the ledger. With no number, removes it.
note() {
  entries '!($2 == path && $3 == mark) && !($1 == "?" && ($2 == path || $3 == mark))' >"$ledger.new"
  [ -z "$1" ] || printf '%s %s %s %s\n' "$1" "$path" "$mark" "$text" >>"$ledger.new"
  mv -f "$ledger.new" "$ledger"
}

# Runs an awk program on the ledger, which an editor may have saved.
entries() {
  LC_ALL=C awk -v path="$path" -v mark="$mark" -v others=" ${others-} " '
    BEGIN { mark = mark "" }
    { sub(/\r$/, ""); sub(/^[^0-9?]*/, "") }
    !NF { next }
    '"$1" "$ledger"
}

# filed FILE PATH MARK TEXT NUMBER notes the issue that a draft has become, and sets $number.
filed() {
  path=$2 mark=$3 text=$4 number=$5
  note "$number"
  printf '%s is #%s already\n' "$1" "$number"
}

# create FILE PATH MARK TEXT OTHERS BODY TITLE OPTION... files a draft unless the ledger has it, and sets $number.
# OTHERS are the issues that only resemble it.
create() {
  file=$1 path=$2 mark=$3 text=$4 others=$5 body=$6 title=$7
  shift 7
  number=$(entries '
    index(others, " " $1 " ") { next }
    $2 == path && $3 == mark { own = $1 }
    $2 == path || $3 == mark { alike = "stale" }
    END { print (own != "" ? own : alike) }')
  case $number in
    '') ;;
    '?') look ;;
    stale) fail "Another version of $file was filed after this script was printed. Print a new one." ;;
    *[!0-9]*) unsure ;;
    *)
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
    fail "gh did not say whether it filed $file. Print a new script: publish looks for it on GitHub."
  else
    note ''
    fail "gh did not file $file. Fix the cause and run this again; it goes on from here."
  fi
}

# After an attempt with no answer, goes on only if the user has no unexplained issue with the draft's title.
look() {
  latest=$(gh issue list --repo "$repo" --author @me --state all --limit 100 --json number,title \
    --jq '(.[] | "\(.number) \(.title)"), "end"' </dev/null) || unsure
  [ "$(printf '%s\n' "$latest" | tail -n 1)" = end ] || unsure
  taken=" $others $(entries '{ printf "%s ", $1 }')"
  while read -r number found; do
    case $taken in *" $number "*) continue ;; esac
    [ "$found" != "$title" ] || fail "$file may be #$number, which has its title. Print a new script to compare them.
If this recurs, put \"filed-as: $number\" or \"filed-as: not $number\" in its front matter."
  done <<LATEST
$latest
LATEST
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
    """In `body`, an integer stands for the number that the filing at that index gets."""

    draft: Draft
    verdict: Recognition
    body: tuple[str | int, ...]


def write_script(filings: Sequence[Filing], repo: Repo, ledger: Path) -> str:
    places = f"repo={_word(f'{repo.host}/{repo.slug}')}\nledger={_word(ledger.as_posix())}"
    wanted = {part for filing in filings if not filing.verdict.number for part in filing.body}
    calls = (
        _call(filing) + (f"{_variable(at)}=$number\n" if at in wanted else "") for at, filing in enumerate(filings)
    )
    return "\n".join([_HEAD, places, _FUNCTIONS, *calls])


def _call(filing: Filing) -> str:
    draft, verdict, key = filing.draft, filing.verdict, key_of(filing.draft)
    names = f"{_word(draft.name)} {_word(key.path)} {key.mark} {key.text}"
    if verdict.number:
        return f"filed {names} {verdict.number}\n"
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
    others = _word(" ".join(map(str, sorted(verdict.others))))
    return f"create {names} {others} \\\n{body} {_word(draft.title)}{flags}\n"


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
