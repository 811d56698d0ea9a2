FROM python:3.11.13-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.9.5
COPY . /source
# torch's CPU build saves 5 GB of CUDA libraries.
RUN uv venv /opt/socialgnn \
    && uv pip install --python /opt/socialgnn --no-cache --compile-bytecode --torch-backend cpu \
        --constraints /source/constraints.txt /source

FROM python:3.11.13-slim-bookworm
RUN useradd --create-home --uid 10001 socialgnn \
    && install --directory --owner socialgnn --mode 700 /data
COPY --from=build /opt/socialgnn /opt/socialgnn
ENV PATH=/opt/socialgnn/bin:$PATH SOCIALGNN_HOME=/data DO_NOT_TRACK=1
USER 10001
WORKDIR /home/socialgnn
CMD ["socialgnn", "--help"]
