"""A research agent on a peer's library: python researchers.py pydantic-ai|smolagents

It reads a question a line, and prints "first" at the answer's first token and "done" at its end.
"""

import asyncio
import os
import sys

INSTRUCTIONS = "Search the web, read the best pages, then answer and cite your sources."
SEARCH_URL = os.environ["SEARCH_URL"]


def listed(found):
    return "\n\n".join(f"[{r['title']}]({r['url']})\n{r['content']}" for r in found["results"])


def with_pydantic_ai():
    import httpx
    from bs4 import BeautifulSoup
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel

    agent = Agent(OpenAIChatModel("scripted"), instructions=INSTRUCTIONS)
    http = httpx.AsyncClient(timeout=5)

    def text_of(html):
        soup = BeautifulSoup(html, "lxml")
        for tag in soup(["script", "style", "noscript", "nav", "header", "footer", "aside"]):
            tag.decompose()
        return soup.get_text(" ", strip=True)

    @agent.tool_plain
    async def web_search(query: str) -> str:
        """Search the web."""
        return listed((await http.get(SEARCH_URL, params={"q": query})).json())

    @agent.tool_plain
    async def visit_webpage(url: str) -> str:
        """Read a web page."""
        try:
            return await asyncio.to_thread(text_of, (await http.get(url)).text)
        except httpx.TimeoutException:
            return "The page timed out."

    async def ask(question, on_text):
        async with agent.run_stream(question) as result:
            async for _ in result.stream_text(delta=True, debounce_by=None):
                on_text()

    loop = asyncio.new_event_loop()
    return lambda question, on_text: loop.run_until_complete(ask(question, on_text))


def with_smolagents():
    import requests
    from smolagents import OpenAIModel, ToolCallingAgent, VisitWebpageTool, tool

    @tool
    def web_search(query: str) -> str:
        """Search the web.

        Args:
            query: What to search for.
        """
        return listed(requests.get(SEARCH_URL, params={"q": query}, timeout=5).json())

    agent = ToolCallingAgent(
        [web_search, VisitWebpageTool()],
        OpenAIModel("scripted"),
        instructions=INSTRUCTIONS,
        stream_outputs=True,
        verbosity_level=-1,
    )
    agent.logger.console.quiet = True  # it draws its stream there at any verbosity

    def ask(question, on_text):
        for event in agent.run(question, stream=True):
            # Its answer is a tool call. The call's first token counts, which is in its favour.
            for call in getattr(event, "tool_calls", None) or []:
                if hasattr(call, "function") and call.function.name == "final_answer":
                    on_text()

    return ask


def main():
    ask = {"pydantic-ai": with_pydantic_ai, "smolagents": with_smolagents}[sys.argv[1]]()
    unsaid = []

    def on_text():
        if unsaid:
            print(unsaid.pop(), flush=True)

    for question in sys.stdin:
        unsaid[:] = ["first"]
        ask(question.strip(), on_text)
        print("done", flush=True)


if __name__ == "__main__":
    main()
