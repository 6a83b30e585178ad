"""Write the POSIX shell script that files drafts. All issue text in it stands in single quotes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from dsh_plan.drafts.ledger import key_of
from dsh_plan.drafts.recognition import Recognition
from dsh_plan.drafts.records import Draft
from dsh_plan.drafts.shell import one_item, skeleton, word
from dsh_plan.model import Repo

_ABOUT = "Made by dsh-plan publish. It files the drafts at its end, and is safe to run again."
_FUNCTIONS = r"""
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

# create FILE PATH MARK TEXT OTHERS BLOCKERS PARENT TYPE BODY TITLE OPTION... files a draft unless the ledger has it,
# and sets $number. OTHERS are the issues that only resemble it.
create() {
  file=$1 path=$2 mark=$3 text=$4 others=$5 blockers=$6 parent=$7 type=$8 body=$9 title=${10}
  shift 10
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
  plain=$#
  if can_set --blocked-by "$blockers"; then set -- "$@" --blocked-by "$blockers"; fi
  if can_set --parent "$parent"; then set -- "$@" --parent "$parent"; fi
  if can_set --type "$type"; then set -- "$@" --type "$type"; fi
  pause
  note '?'
  status=0
  url=$(printf '%s' "$body" | gh issue create --repo "$repo" --body-file - --title "$title" "$@" 2>"$said") || status=$?
  cat "$said" >&2
  number=$(printf '%s\n' "$url" | sed -n 's|.*/issues/\([0-9][0-9]*\).*|\1|p' | tail -n 1)
  if [ -n "$number" ]; then
    note "$number"
    printf '%s is now %s\n' "$file" "$url"
    [ "$status" -eq 0 ] || fail "gh made #$number and then failed. Check that issue, and run this again."
  # gh sets those three once the issue exists, and prints no address if that fails.
  elif [ $# -gt "$plain" ] && ! grep -Eq 'could not add (label|to milestone)' "$said"; then
    find_made || unanswered
    note "$number"
    printf '%s is now #%s\n' "$file" "$number"
    warn "#$number may lack its blockers, parent or type on GitHub. Set them with gh issue edit."
  # gh names GraphQL in each failure that comes after a request was sent, such as a timeout or a refused assignee.
  elif [ "$status" -eq 0 ] || [ "$status" -gt 128 ] || grep -qi graphql "$said"; then
    unanswered
  else
    note ''
    fail "gh did not file $file. Fix the cause and run this again; it goes on from here."
  fi
}

# has_flag COMMAND FLAG tells whether `gh issue COMMAND` has the flag. An older gh would refuse the whole call.
has_flag() {
  gh issue "$1" --help </dev/null 2>/dev/null | grep -Eq -e "$2([^a-z-]|\$)"
}

# can_set FLAG VALUE. Blockers stand in the body too, so nothing is lost without that flag.
can_set() {
  [ -n "$2" ] || return 1
  ! has_flag create "$1" || return 0
  [ "$1" = --blocked-by ] || warn "This gh has no $1, so $file is filed without it. A newer gh has it."
  return 1
}

# Sets $number to the user's latest unexplained issue with the draft's title, if any. Fails if gh cannot list them.
find_title() {
  latest=$(gh issue list --repo "$repo" --author @me --state all --limit 100 --json number,title \
    --jq '(.[] | "\(.number) \(.title)"), "end"' </dev/null) || return 1
  [ "$(printf '%s\n' "$latest" | tail -n 1)" = end ] || return 1
  taken=" $others $(entries '{ printf "%s ", $1 }')"
  while read -r number found; do
    case $taken in *" $number "*) continue ;; esac
    [ "$found" != "$title" ] || return 0
  done <<LATEST
$latest
LATEST
  number=
}

# Succeeds if that issue has the draft's body too.
find_made() {
  find_title && [ -n "$number" ] &&
    [ "$(gh issue view "$number" --repo "$repo" --json body --jq .body </dev/null)" = "$(printf '%s' "$body")" ]
}

# After an attempt with no answer, goes on only if there is no such issue.
look() {
  find_title || unsure
  [ -z "$number" ] || fail "$file may be #$number, which has its title. Print a new script to compare them.
If this recurs, put \"filed-as: $number\" or \"filed-as: not $number\" in its front matter."
}

unanswered() {
  fail "gh did not say whether it filed $file. Print a new script: publish looks for it on GitHub."
}

unsure() {
  fail "$file may or may not have been filed; look on GitHub.
In $ledger, replace the ? with its number, or delete that line if there is no such issue."
}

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
    """In `body`, `blockers` and `parent`, an integer stands for the number that the filing at that index gets."""

    draft: Draft
    verdict: Recognition
    body: tuple[str | int, ...]
    blockers: tuple[str | int, ...]
    parent: str | int


def write_script(filings: Sequence[Filing], repo: Repo, ledger: Path) -> str:
    new = (filing for filing in filings if not filing.verdict.number)
    wanted = {part for filing in new for part in (*filing.body, filing.parent)}
    calls = (
        _call(filing) + (f"{_variable(at)}=$number\n" if at in wanted else "") for at, filing in enumerate(filings)
    )
    return "\n".join([skeleton(_ABOUT, repo), f"ledger={word(ledger.as_posix())}\n{_FUNCTIONS}", *calls])


def _call(filing: Filing) -> str:
    draft, verdict, key = filing.draft, filing.verdict, key_of(filing.draft)
    names = f"{word(draft.name)} {word(key.path)} {key.mark} {key.text}"
    if verdict.number:
        return f"filed {names} {verdict.number}\n"
    options = chain(
        (("--label", one_item(label)) for label in draft.labels),
        (("--assignee", one_item(login)) for login in draft.assignees),
        [("--milestone", draft.milestone)] if draft.milestone else [],
    )
    flags = "".join(f" {flag} {word(value)}" for flag, value in options)
    others = word(" ".join(map(str, sorted(verdict.others))))
    native = f"{_filled(filing.blockers)} {_filled([filing.parent])} {word(draft.type or '')}"
    return f"create {names} {others} {native} \\\n{_filled(filing.body)} {word(draft.title)}{flags}\n"


def _filled(parts: Sequence[str | int]) -> str:
    """One word, with a variable for each number to come."""
    return "".join(
        word("".join(map(str, run))) if is_text else "".join(f'"${{{_variable(int(at))}}}"' for at in run)
        for is_text, run in groupby(parts or [""], lambda part: isinstance(part, str))
    )


def _variable(index: int) -> str:
    return f"issue_{index + 1}"
