"""Each reader of an error gets its own wording, and the agent names no tool."""

import ast
from pathlib import Path
from threading import Event

import deskhand.agent
from deskhand.agent import events
from deskhand.agent.conversation import Conversation
from deskhand.cli.main import run
from deskhand_tools.errors import ToolError


def test_an_error_has_a_wording_for_each_reader():
    error = ToolError("It is full.", retry="Call tidy.", command_hint="Run 'deskhand tidy'.")
    assert str(error) == "It is full."
    assert error.for_model() == "It is full. Call tidy."
    assert error.for_command_line() == "It is full. Run 'deskhand tidy'."


def test_advice_on_tools_reaches_the_model_and_scripts_but_not_the_user(services, engine, capsys):
    engine.will_call("read_mail", message="zeppelin")
    engine.will_say("")
    conversation = Conversation()
    turn = services.assistant.ask(conversation, "read the zeppelin mail", Event())
    shown = "".join(map(events.shown, events.driven(turn, lambda _: None)))
    assert "No mail matches" in shown
    assert "search_mail" not in shown
    assert "Call search_mail" in conversation.memory.turns[0][2].text
    assert run(["call", "read_mail", "message=zeppelin"]) == 1
    assert "Call search_mail" in capsys.readouterr().err


def test_no_string_in_the_agent_names_a_tool(toolbox):
    names = [tool.name for tool in toolbox.tools()]
    files = Path(deskhand.agent.__file__).parent.rglob("*.py")
    found = [
        (file.name, node.value)
        for file in files
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and any(name in str(node.value) for name in names)
    ]
    assert found == []
