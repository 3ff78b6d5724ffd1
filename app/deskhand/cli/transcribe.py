"""`deskhand transcribe`: the words in a recording."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from deskhand.dictation import recogniser


def transcribe(
    file: Annotated[Path, typer.Argument(help="A WAV file of up to 30 minutes.", readable=False)],
    no_download: Annotated[
        bool, typer.Option("--no-download", help="Never fetch a model.")
    ] = False,
    serve: Annotated[bool, typer.Option("--serve", hidden=True)] = False,
) -> None:
    """Print the English that is spoken in a WAV file. Silence and noise print nothing."""
    if serve:
        recogniser.serve(file)
    # Only now, since the child process above needs none of them.
    from deskhand.bootstrap import Services
    from deskhand.cli.models.manage import ensure_speech_model
    from deskhand.cli.output import notice, progress_bar, show
    from deskhand.dictation import spelling, transcription
    from deskhand.dictation.wav import read_wav

    recogniser.require_processor()
    samples = read_wav(file)
    with closing(Services()) as services:
        model = ensure_speech_model(services, may_download=not no_download)
        with closing(recogniser.Recogniser(model)) as child, progress_bar() as draw:
            text = transcription.transcribe(
                samples,
                child,
                spelling.of_user(services),
                lambda done: draw("Transcribing", done, len(samples)),
            )
    if text:
        show(text)
    else:
        notice("No speech was heard.")
