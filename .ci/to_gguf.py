"""Downloads a SmolLM2 model and writes it as GGUF: to_gguf.py REPOSITORY FILE."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

Json = dict[str, Any]
Tensor = NDArray[np.float32]


def read_json(repository: str, name: str) -> Json:
    content: Json = json.loads(Path(hf_hub_download(repository, name)).read_bytes())
    return content


def read_tensors(repository: str) -> Iterator[tuple[str, Tensor]]:
    """Reads safetensors of bfloat16, which NumPy lacks: each is the upper half of a float32."""
    data = Path(hf_hub_download(repository, "model.safetensors")).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, and only BF16 is read")
        begin, end = entry["data_offsets"]
        halves = np.frombuffer(data[start + begin : start + end], "<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def pair_rows(weights: Tensor, heads: int) -> Tensor:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).transpose(0, 2, 1, 3).reshape(weights.shape)


def add_shape(out: gguf.GGUFWriter, config: Json) -> None:
    out.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    out.add_vocab_size(config["vocab_size"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def add_tokenizer(out: gguf.GGUFWriter, tokenizer: Json, settings: Json) -> None:
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    special = {added["content"] for added in tokenizer["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    out.add_bos_token_id(ids[settings["bos_token"]])
    out.add_eos_token_id(ids[settings["eos_token"]])
    out.add_add_bos_token(False)
    out.add_chat_template(settings["chat_template"])


def convert(repository: str, target: str) -> None:
    config = read_json(repository, "config.json")
    out = gguf.GGUFWriter(target, "llama")
    out.add_name(repository.split("/")[-1])
    add_shape(out, config)
    add_tokenizer(out, read_json(repository, "tokenizer.json"), read_json(repository, "tokenizer_config.json"))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_tensors(repository):
        if "q_proj" in name:
            weights = pair_rows(weights, config["num_attention_heads"])
        elif "k_proj" in name:
            weights = pair_rows(weights, config["num_key_value_heads"])
        if (known := names.get_name(name, try_suffixes=[".weight"])) is None:
            sys.exit(f"llama.cpp has no name for {name}")
        out.add_tensor(known, weights if weights.ndim == 1 else weights.astype(np.float16))
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    convert(*sys.argv[1:])
