from dsh_plan.workspace.brief import IssueText as IssueText
