import io
import json
import zipfile

from markdown_it import MarkdownIt

from agent.visitor import Visitor
from ui import export


async def test_exported_markdown_loads_nothing_and_keeps_its_code(dogeared, model):
    code = '```html\n<img src="a.png">\n```'
    model.will(f"List<String> <IMG\nsrc=//x> ![a](//x) \\![b](//x)\n\n{code}")
    run = await dogeared.ask("Hello")
    text = export.as_markdown(dogeared.chat, Visitor(), run.conversation).data.decode()
    assert "List<String>" in text and code in text
    assert "<img" not in MarkdownIt().render(text).lower()


async def test_all_data_holds_turns_that_an_edit_replaced(dogeared, model):
    run = await dogeared.ask("First try")
    await dogeared.ask("Second try", conversation=run.conversation, replacing=run.id)
    archive = zipfile.ZipFile(io.BytesIO(export.everything(dogeared.chat, Visitor()).data))
    data = json.loads(archive.read(f"conversations/{run.conversation}.json"))
    asked = [turn["question"] for turn in data["turns"] + data["replaced_turns"]]
    assert asked == ["Second try", "First try"]
