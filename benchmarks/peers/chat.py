"""gr.ChatInterface as its guides advise: an async streaming handler, and no concurrency limit."""

import argparse
import json
from pathlib import Path

import gradio as gr


def streaming():
    from openai import AsyncOpenAI

    client = AsyncOpenAI()

    async def respond(message, history):
        messages = [{"role": m["role"], "content": m["content"]} for m in history]
        messages.append({"role": "user", "content": message})
        stream = await client.chat.completions.create(
            model="scripted", messages=messages, stream=True
        )
        answer = ""
        async for chunk in stream:
            if chunk.choices and (text := chunk.choices[0].delta.content):
                answer += text
                yield answer

    return respond


def echo(message, history):
    return message


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int)
    parser.add_argument("--bare", action="store_true", help="echo, with no model client")
    parser.add_argument("--history", type=Path, help="a JSON file of messages to start with")
    parser.add_argument("--max-threads", type=int, default=40, help="also caps async jobs")
    options, _ = parser.parse_known_args()
    chatbot = gr.Chatbot(json.loads(options.history.read_text())) if options.history else None
    respond = echo if options.bare else streaming()
    demo = gr.ChatInterface(respond, chatbot=chatbot, concurrency_limit=None)
    demo.launch(server_name="127.0.0.1", server_port=options.port, max_threads=options.max_threads)


if __name__ == "__main__":
    main()
