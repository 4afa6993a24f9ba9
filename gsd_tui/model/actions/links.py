"""The action on a planning folder that is a link."""

from gsd_tui.model.actions import Action


class FollowLink(Action):
    pass
