"""The models, efforts and modes that an agent offers, and picking from them."""

import re
from typing import Any

from gsd_tui.model.agent import AgentOffer, Choice, Setting
from gsd_tui.model.errors import UsageError
from gsd_tui.model.text import one_line

Message = dict[str, Any]

# The protocol's name for each field of an `AgentOffer`.
CATEGORIES = {"model": "model", "effort": "thought_level", "mode": "mode"}
# Words in the names of models, by size, as GSD's own catalogue ranks them.
_LARGE, _MEDIUM, _SMALL = ("opus", "-sol"), ("sonnet", "-terra"), ("haiku", "-luna")
PROFILE_MODELS = {"quality": _LARGE, "balanced": _MEDIUM, "adaptive": _MEDIUM, "budget": _MEDIUM}
_PROFILE_EFFORTS = {"quality": "high", "budget": "low"}


def config_option(session: Message, field: str) -> Message | None:
    """`session` is the agent's answer to a request that opened one."""
    return next((o for o in _objects(session.get("configOptions")) if o.get("category") == CATEGORIES[field]), None)


def offer_in(session: Message) -> AgentOffer:
    """Agents that are older than config options list their models and modes apart."""
    return AgentOffer(
        _configured(session, "model") or _listed(session.get("models"), "currentModelId", "availableModels", "modelId"),
        _configured(session, "effort") or Setting(),
        _configured(session, "mode") or _listed(session.get("modes"), "currentModeId", "availableModes", "id"),
    )


def picked(setting: Setting, wanted: str, what: str, title: str) -> str:
    """The value that the user means by a value, a label, or a part of just one of them."""
    folded = wanted.casefold()
    exact = [c.value for c in setting.choices if folded in (c.value.casefold(), c.label.casefold())]
    partly = [c.value for c in setting.choices if folded in f"{c.value}\n{c.label}".casefold()]
    if exact or len(partly) == 1:
        return (exact or partly)[0]
    if not setting.choices:
        raise UsageError(f"{title} offers no choice of {what}", "Leave it out, and set it in the agent's own settings.")
    values = partly or [choice.value for choice in setting.choices]
    problem = f"has several {what}s named" if partly else f"has no {what} named"
    raise UsageError(f"{title} {problem} {wanted}", f"It offers: {', '.join(values)}.")


def suggested_model(offered: Setting, profile: str) -> str:
    """The newest model of the size that GSD's profile gives an executor, or "" to keep the agent's own.

    It stays with the provider and the family that the agent is set to: another may have no login, or another bill.
    """
    current = offered.current.casefold()
    words = PROFILE_MODELS.get(profile, ())
    in_family = current == "default" or any(word in current for word in (*_LARGE, *_MEDIUM, *_SMALL))
    if not in_family or any(word in current for word in words):
        return ""
    provider = offered.current.rpartition("/")[0]
    values = [choice.value for choice in offered.choices if choice.value.rpartition("/")[0] == provider]
    fitting = [value for value in values if any(word in value.casefold() for word in words)]
    return max(fitting, key=_newness, default="")


def suggested_effort(offered: Setting, profile: str) -> str:
    effort = _PROFILE_EFFORTS.get(profile, "")
    return effort if any(choice.value == effort for choice in offered.choices) else ""


def _newness(model: str) -> tuple[bool, list[int], int]:
    """A bare name, such as `sonnet`, stands for the newest. Dates and variants such as `[1m]` are no versions."""
    version = [int(number) for number in re.findall(r"(?<![\d\[])\d{1,2}(?!\d)", model)]
    return not version, version, -len(model)


def _configured(session: Message, field: str) -> Setting | None:
    if (option := config_option(session, field)) is None:
        return None
    entries = [entry for item in _objects(option.get("options")) for entry in _objects(item.get("options")) or [item]]
    return Setting(str(option.get("currentValue", "")), _choices(entries, "value"))


def _listed(state: object, current: str, available: str, key: str) -> Setting:
    if not isinstance(state, dict):
        return Setting()
    return Setting(str(state.get(current, "")), _choices(_objects(state.get(available)), key))


def _choices(entries: list[Message], key: str) -> tuple[Choice, ...]:
    return tuple(Choice(str(e[key]), one_line(str(e.get("name") or e[key]))) for e in entries if key in e)


def _objects(value: object) -> list[Message]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
