"""Tools' views as HTML. The page knows the kinds of view, and no tool by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import urlencode

from markupsafe import Markup

from agent.direct import tools_of
from agent.tool import Tool
from agent.views import Form, View
from agent.visitor import Visitor
from ui.web import forms
from ui.web.render import render
from ui.web.site import Site


@dataclass(frozen=True)
class Viewer:
    """One visitor at one site."""

    site: Site
    visitor: Visitor

    @property
    def tools(self) -> dict[str, Tool]:
        return tools_of(self.site.runtime, self.visitor)

    def views(self, views: Iterable[View]) -> Markup:
        groups = [(kind, list(group)) for kind, group in groupby(views, lambda view: view.kind)]
        return render("views", "groups", grouped=groups, viewer=self) if groups else Markup()

    def fields(self, form: Form) -> list[forms.Field]:
        tool = self.tools.get(form.tool)
        return forms.fields(tool, form.fields, form.arguments) if tool else []

    def relayed(self, url: str) -> str:
        """Signed, so that the server relays only pictures that a tool chose to show."""
        return "picture?" + urlencode({"url": url, "signature": self.site.sign(url)})
