# Untested: no image has been built from this file.
FROM python:3.12-slim
RUN useradd --create-home dogeared
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
# Named one by one, so that .env and data stay out of the image.
COPY app.py prompts.yaml evals.yaml ./
COPY agent agent
COPY tools tools
COPY ui ui
USER dogeared
VOLUME /home/dogeared
EXPOSE 7860
CMD ["python", "app.py", "--host", "0.0.0.0", "--port", "7860", "--no-browser"]
