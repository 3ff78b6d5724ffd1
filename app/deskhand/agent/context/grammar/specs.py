"""A tool's schema for one step, from which the engine builds its grammar."""

from typing import Any

from deskhand.agent.context import persons, vocabulary
from deskhand.agent.context.grammar import parameters, phrases
from deskhand.agent.context.grammar.sources import Sources
from deskhand.agent.context.wording import has, is_piece
from deskhand_models.messages import ToolSpec
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Parameter, Role, Tool, Verb
from deskhand_tools.text import matching

MOST_IDS = 40


def spec(sources: Sources, tool: Tool) -> ToolSpec:
    properties, required = {}, list(tool.schema["required"])
    for name, declared in tool.schema["properties"].items():
        parameter, schema = tool.parameters[name], dict(declared)
        if parameter.kind:
            is_any = not sources.intents or tool.verb is not Verb.READ
            refs = (it.ref for it in sources.shown if is_any or it.kind == parameter.kind)
            schema["ids"] = list(dict.fromkeys(filter(None, refs)))[:MOST_IDS]
        if sources.intents:
            choices = _choices(sources, tool, parameter, schema)
            schema |= {} if choices is None else {"enum": choices}
            is_sourced = choices not in ([], [""]) and parameters.has_source(
                sources, tool, parameter
            )
            if not (parameter.required or is_sourced):
                continue
            is_given = parameter.role is Role.ADDRESS and len(choices or ()) == 1
            is_due = is_given or parameters.is_due(sources, tool, parameter)
            required += [name] if is_due and not parameter.required else []
        properties[name] = schema
    schema = {"type": "object", "properties": properties, "required": required}
    return ToolSpec(tool.name, tool.description, schema)


def _choices(
    sources: Sources, tool: Tool, parameter: Parameter, schema: dict[str, Any]
) -> list[Any] | None:
    """The values that a parameter may take, or None for any."""
    wording = sources.wording
    if "enum" in schema:
        cued = [it for it in schema["enum"] if wording.asks_for(tool, parameter.name, it)]
        return cued or (schema["enum"] if parameter.required else [])
    if parameter.role in (Role.TIME, Role.LENGTH, Role.LEAD):
        return phrases.choices(sources, tool, parameter)
    if parameter.role is Role.TITLE and sources.intents:
        return sources.intents.left_to_list(tool, sources.steps)[:1] or None
    if parameter.role is Role.ADDRESS:
        return _addresses(sources, parameter)
    if parameter.role is Role.PERSON and tool.kind == Kind.EVENT:
        text = wording.untimed(sources.clause)
        has_guests = "@" in text or any(is_piece(it, text) for it in sources.situation.people)
        return None if has_guests or "invite" in wording.words else []
    if refs := sources.settled_refs(tool, parameter):
        return refs
    if parameter.kind == Kind.MESSAGE and tool.verb is Verb.SEND:
        return _messages(sources, tool)
    if parameter.kind == Kind.MESSAGE and tool.verb is not Verb.READ:
        return _mentioned_words(sources)
    is_nameless = not (wording.names() or wording.points or sources.shown)
    if parameter.kind and tool.verb is Verb.DELETE and is_nameless:
        opener = vocabulary.opener(wording.text)
        kinds = (it for it in matching.keywords(wording.untimed()) if it != opener)
        return list(dict.fromkeys(("all", *kinds)))
    return None


def _messages(sources: Sources, tool: Tool) -> list[str] | None:
    """For one to answer or pass on: those shown or mentioned, or the sender's name."""
    situation, wording = sources.situation, sources.wording
    refs = [item.ref for item in sources.shown if item.kind == Kind.MESSAGE][:MOST_IDS]
    if any(it.required and it.role is Role.PERSON for it in tool.parameters.values()):
        return refs if refs and (wording.points or not wording.names(situation.people)) else None
    return list(dict.fromkeys((*refs, *situation.people))) or None


def _mentioned_words(sources: Sources) -> list[str] | None:
    """The request's words for the one message that it is surely about."""
    text, wording = sources.situation.mentioned, sources.wording
    if not (text and text.is_sure) or wording.means_several or sources.steps:
        return None
    heading = f"{text.item.title} {text.item.detail}"
    words = [word for word in wording.names(clause=sources.clause) if has(heading, word)]
    return [" ".join(words)] if words else None


def _addresses(sources: Sources, parameter: Parameter) -> list[str] | None:
    """Those that the request has, of the parameter's sort. With none of any, a result may."""
    text = persons.written_out(sources.wording.text)
    mail, phones = persons.ADDRESS.findall(text), persons.phone_numbers(text)
    if not (mail or phones) and sources.draws_on_results:
        return None
    return mail if "mail" in parameter.name else phones
