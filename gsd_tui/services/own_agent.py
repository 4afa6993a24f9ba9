"""The command that opens the user's own agent on one of GSD's slash commands. A project has no say in which."""

from gsd_tui.model.errors import GsdError
from gsd_tui.runners.agents.catalog import PROMPT, agents
from gsd_tui.runners.programs import find_program
from gsd_tui.store.settings import load_preferences, load_settings, settings_file


def own_agent_command(slash_command: str) -> list[str]:
    """The argv, for no shell: `own_agent` of the settings, else the agent chosen last, else the first one installed."""
    if not slash_command.startswith(("/", "$")):
        raise GsdError(f"{slash_command} is not a slash command")
    settings = load_settings()
    presets = [agent for agent in agents(settings) if agent.interactive]
    # A project that is set up for Codex spells it with `$`. A preset's own spelling comes first.
    template, slash = settings.own_agent, slash_command[0]
    if len(template) <= 1:
        presets.sort(key=lambda agent: agent.name != load_preferences().agent)
        if template:
            fitting = [agent for agent in presets if agent.name == template[0]]
        else:
            fitting = [agent for agent in presets if find_program(agent.interactive[0])]
        if fitting:
            template, slash = fitting[0].interactive, fitting[0].slash
    advice = f'Name its command in {settings_file()}, such as: own_agent = "claude {PROMPT}"'
    if not template:
        raise GsdError("no agent of your own was found", advice)
    if (program := find_program(template[0])) is None:
        raise GsdError(f"your agent {template[0]} was not found", advice)
    prompt = slash + slash_command[1:]
    arguments = template[1:] if any(PROMPT in word for word in template) else (*template[1:], PROMPT)
    return [program, *(word.replace(PROMPT, prompt) for word in arguments)]
