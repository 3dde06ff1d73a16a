"""A real Ollama on loopback, with the smallest chat model, fetched once into the shared cache."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx

from specledger_common.programs import ProgramSettings, find_program, program_environment

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL = "smollm2-135m"
_MODELFILE = '''FROM {weights}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


@contextmanager
def running_ollama(folder, context=4096):
    """The server's URL. Its `/v1` cuts a prompt to `context`, whatever the request says."""
    program = find_program("ollama")
    cache = ProgramSettings().cache / "test-models"
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    env = os.environ | program_environment(program)
    env |= {
        "HOME": str(folder),
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(cache / "ollama"),
        "OLLAMA_CONTEXT_LENGTH": str(context),
        "OLLAMA_NUM_PARALLEL": "1",
        "OLLAMA_NO_CLOUD": "1",
        # On a CPU it halves the speed.
        "OLLAMA_FLASH_ATTENTION": "0",
    }
    with (
        (folder / "ollama.log").open("wb") as log,
        subprocess.Popen(["nice", program, "serve"], env=env, stdout=log, stderr=log) as server,
    ):
        try:
            if f"{MODEL}:latest" not in _models(f"http://{host}", server):
                _import_model(program, env, cache, folder)
            yield f"http://{host}"
        finally:
            server.terminate()


def _models(url, server):
    for _ in range(600):
        assert server.poll() is None, "Ollama ended as it was starting"
        try:
            tags = httpx.get(f"{url}/api/tags", trust_env=False, timeout=60).json()
            return [model["name"] for model in tags["models"]]
        except httpx.ConnectError:
            time.sleep(0.1)
    raise TimeoutError("Ollama did not start")


def _import_model(program, env, cache, folder):
    from huggingface_hub import snapshot_download

    wanted = ["config.json", "*_config.json", "tokenizer.json", "special*", "model.safetensors"]
    weights = snapshot_download(REPOSITORY, local_dir=cache / MODEL, allow_patterns=wanted)
    (folder / "Modelfile").write_text(_MODELFILE.format(weights=weights))
    command = [program, "create", MODEL, "--file", folder / "Modelfile"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
