"""Write the POSIX shell script that settles the accepted findings."""

from __future__ import annotations

from dsh_plan.drafts.shell import skeleton
from dsh_plan.groom.findings import GroomFinding, Grooming
from dsh_plan.text.wording import quoted

_ABOUT = "Made by dsh-plan groom. It settles the accepted findings at its end, and is safe to run again."
_FUNCTIONS = r"""
# Runs a gh command. It returns 1 if this gh is too old for one of the flags, in which case nothing was sent.
attempt() {
  if said=$("$@" 2>&1 </dev/null); then
    printf '%s\n' "${said:-#$4 is settled}"
    return 0
  fi
  case $said in *'unknown flag'*) return 1 ;; esac
  printf '%s\n' "$said" >&2
  fail "gh did not settle #$4 of $repo. Fix the cause, or make its line a comment, and run this again."
}

# settle gh issue COMMAND NUMBER --repo REPO FLAG... runs the command with as many of its flags as this gh has.
settle() {
  pause
  if [ "$3" = close ]; then
    case ${10} in
      'Duplicate of #'*)
        ! attempt gh issue close "$4" --repo "$6" --duplicate-of "${10#*#}" --comment "${10}" || return 0
        ;;
    esac
    ! attempt "$@" || return 0
    ! attempt gh issue close "$4" --repo "$6" --comment "${10}" || return 0
    warn "This gh is too old to say why #$4 is closed."
    set -- gh issue close "$4" --repo "$6"
  fi
  attempt "$@" || fail "This gh is too old to settle #$4. Upgrade it."
}
"""


def write_groom_script(grooming: Grooming) -> str:
    return "\n".join([skeleton(_ABOUT, grooming.repo) + _FUNCTIONS, *map(_entry, grooming.findings)])


def _entry(finding: GroomFinding) -> str:
    """A line break would end a comment, so `quoted` spells out each one in issue text."""
    evidence = quoted(finding.evidence, len(finding.evidence))[1:-1]
    call = f"settle {finding.command}"
    call = call if finding.accepted else "# " + call.replace("\n", "\n#     ")
    return f"# #{finding.issue} {finding.kind}: {quoted(finding.title)}\n# {evidence}\n{call}\n"
