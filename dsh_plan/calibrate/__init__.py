"""Replaying recorded scores against known answers. It uses no network and changes no setting."""
