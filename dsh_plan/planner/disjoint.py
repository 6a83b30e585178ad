from dsh_plan.planner.overlap import disjoint

__all__ = ["disjoint"]
