"""The Jinja environment that renders this package's templates, with autoescaping."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hotel_rfm.flows.report.presentation import TEMPLATE_FILTERS


def render_template(template_name: str, **context: object) -> str:
    """Render the template file `template_name` with the variables in `context`.

    Text is HTML-escaped unless it is `Markup`. Raise jinja2.UndefinedError if the template uses a missing variable.
    """
    return _get_environment().get_template(template_name).render(**context)


def compile_templates(*template_names: str) -> None:
    """Compile and cache the templates in advance, so that `render_template` does not have to."""
    for template_name in template_names:
        _get_environment().get_template(template_name)


@cache
def _get_environment() -> Environment:
    """Return the shared environment for this package's templates: autoescaping, StrictUndefined, TEMPLATE_FILTERS."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # a template is rendered once, so constant folding costs more than it saves
    )
    environment.filters |= TEMPLATE_FILTERS
    return environment
