from dsh_plan.drafts.finding import is_checklist

__all__ = ["is_checklist"]
