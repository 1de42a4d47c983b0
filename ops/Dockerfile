# One image for every service of docker-compose.yml. Build it from the checkout's root.
FROM python:3.13-slim

ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore

# PyPI's torch is a CUDA build of several GB. For a GPU, build with --build-arg TORCH_INDEX=https://pypi.org/simple.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY ops/constraints.txt /constraints.txt
RUN pip install --no-deps --index-url "$TORCH_INDEX" "$(grep '^torch==' /constraints.txt)"

COPY . /source
RUN pip install --constraint /constraints.txt /source && rm -r /source

RUN useradd --uid 10001 --create-home afterword && install -d -o afterword -g afterword -m 700 /data /models
USER 10001
WORKDIR /home/afterword
ENV AFTERWORD_HOME=/data AFTERWORD_CACHE_DIR=/models/afterword HF_HOME=/models/huggingface

CMD ["afterword", "up", "--only", "store,scrub,embed", "--foreground"]
