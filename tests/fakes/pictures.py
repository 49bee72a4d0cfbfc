"""OpenAI's Images API, and Hugging Face's hub and router, on one server."""

import base64
import io

from PIL import Image

from tests.fakes.http import Response, Server


def png():
    file = io.BytesIO()
    Image.new("RGB", (64, 64), "orange").save(file, "PNG")
    return file.getvalue()


def openai_error(status, code, message):
    return Response({"error": {"message": message, "code": code, "param": None}}, status)


class PictureService(Server):
    """Set `fault` to a function of the request to answer a drawing request in its place."""

    def __init__(self):
        super().__init__()
        self.fault = None

    @property
    def drawings(self):
        return [request for request in self.requests if request.method == "POST"]

    def handle(self, request):
        if request.path.startswith("/api/models/"):
            model = request.path.removeprefix("/api/models/")
            served = {"status": "live", "providerId": model, "task": "text-to-image"}
            mapping = {} if model.endswith("unserved") else {"hf-inference": served}
            task = {"pipeline_tag": "text-to-image"}
            return {"id": model, "inferenceProviderMapping": mapping, **task}
        if request.method != "POST":
            return Response(status=404)
        if self.fault:
            return self.fault(request)
        if request.path.startswith("/hf-inference/models/"):
            return Response(png(), headers={"Content-Type": "image/png"})
        if request.path != "/v1/images/generations":
            return Response(status=404)
        if request.json["model"].startswith("gpt-image") and "response_format" in request.json:
            return openai_error(400, "unknown_parameter", "Unknown parameter: 'response_format'.")
        return {"created": 1, "data": [{"b64_json": base64.b64encode(png()).decode()}]}
