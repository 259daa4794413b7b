"""Holds more kinds of folder than hub does against transformers, and fine-tuning against PyTorch: folders DATA [NAME...].

DATA is the folder text/, and the weights are random. With --minilm FOLDER it only writes that model, for race_text.
"""

import csv
import json
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.torch
import tokenizers
import torch
import transformers as hf
import yaml
from torch import Tensor, nn

import hub
import product
import zoo

TINY = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
STEPS = 6


class Trial:
    """A folder, hub/, beside what kiln makes of it."""

    def __init__(self, data: Path, folder: Path) -> None:
        with (data / "sms_spam.csv").open() as file:
            self.rows = [(row["text"].strip(), row["type"]) for row in csv.DictReader(file)]
        self.data, self.folder, self.hub = data, folder, folder / "hub"
        self.texts = [text for text, _ in self.rows[:40]] + [*hub.AWKWARD, "", " a <pad> b <mask> [SEP] "]
        self.tokenizer: tokenizers.Tokenizer

    def save(self, build: Callable[[int], hf.PreTrainedModel], tokenizer: str, pooling: str | None = None) -> hf.PreTrainedModel:
        self.tokenizer = hub.make_tokenizer(tokenizer, self.data, [text for text, _ in self.rows[:1000]])
        model = hub.save(hub.Entry(build, tokenizer, pooling), self.tokenizer, self.hub)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(hub.LONGEST)
        return model

    def narrow(self, model: hf.PreTrainedModel, kind: torch.dtype) -> None:
        """Saves the model again, in shards of 16-bit numbers."""
        (self.hub / "model.safetensors").unlink()
        for value in model.parameters():
            value.data = value.data.to(kind)
        model.save_pretrained(self.hub, max_shard_size="20KB")
        model.float()

    def write(self, name: str, content: Any) -> None:
        (self.hub / name).parent.mkdir(exist_ok=True)
        (self.hub / name).write_text(json.dumps(content))

    def export(self, model: hf.PreTrainedModel, inputs: list[str]) -> None:
        (self.hub / "onnx").mkdir()
        example = (torch.randint(5, 999, (3, 9)), torch.arange(9).lt(torch.tensor([[9], [4], [7]])).long(), torch.zeros(3, 9).long())
        network = zoo.Exported(zoo.Entry(lambda: model, lambda out: out[0], inputs, 17)).eval()
        torch.onnx.export(network, example[:len(inputs)], self.hub / "onnx/model.onnx", input_names=inputs, output_names=["output"],
                          dynamic_axes={name: {0: "batch", 1: "length"} for name in inputs}, opset_version=17, dynamo=False)

    def kiln(self, *words: str) -> bytes:
        return product.run(product.KILN, *words, cwd=self.folder)

    def run(self, model: nn.Module, *texts: str) -> Tensor:
        tokens = self.tokenizer.encode(*texts)
        types = {"token_type_ids": torch.tensor([tokens.type_ids])} if len(texts) > 1 else {}
        return model(torch.tensor([tokens.ids]), **types)[0][0]

    def compare(self, want: list[Tensor], *flags: str, lines: list[str] | None = None, pick: Callable[[Any], Any] = lambda answer: answer["value"]) -> None:
        (self.folder / "texts.txt").write_text("".join(f"{line}\n" for line in lines or self.texts))
        self.kiln("import", "hub", "-o", "net")
        answers = self.kiln("predict", "net/model.yaml", "--weights", "net/model.safetensors", "texts.txt", "--json", *flags).splitlines()
        for number, (value, answer) in enumerate(zip(want, answers, strict=True), 1):
            if not np.allclose(pick(json.loads(answer)), value.detach(), atol=1e-4):
                raise RuntimeError(f"another answer for line {number}")


def reranker(t: Trial) -> None:
    model = t.save(lambda size: hf.BertForSequenceClassification(hf.BertConfig(vocab_size=size, num_labels=1, hidden_act="gelu_new", **TINY)), "wordpiece")
    t.narrow(model, torch.float16)
    pairs = [(a.replace("\t", " "), b) for a, b in zip(t.texts, t.texts[::-1])] + [("long " * 200, "longer " * 300)]
    t.compare([t.run(model, *pair).sigmoid() for pair in pairs], lines=["\t".join(pair) for pair in pairs])


def modules(t: Trial) -> None:
    model = t.save(lambda size: hf.DistilBertModel(hf.DistilBertConfig(vocab_size=size, dim=32, n_layers=1, n_heads=2, hidden_dim=48)), "wordpiece", "mean")
    t.narrow(model, torch.bfloat16)
    dense, steps = nn.Linear(5 * 32, 24), {"": "Transformer", "1_Pooling": "Pooling", "2_Dense": "Dense", "3_Normalize": "Normalize"}
    t.write("modules.json", [{"path": path, "type": f"sentence_transformers.models.{kind}"} for path, kind in steps.items()])
    t.write("1_Pooling/config.json", {f"pooling_mode_{mode}": True for mode in ("lasttoken", "mean_sqrt_len_tokens", "mean_tokens", "max_tokens", "cls_token")})
    t.write("2_Dense/config.json", {"in_features": 5 * 32, "out_features": 24, "bias": True, "activation_function": "torch.nn.modules.activation.Tanh"})
    t.write("config_sentence_transformers.json", {"prompts": {"query": "search for: ", "document": ""}, "default_prompt_name": "document"})
    safetensors.torch.save_file({f"linear.{name}": value for name, value in dense.state_dict().items()}, t.hub / "2_Dense/model.safetensors")
    tokens = [t.run(model, "search for: " + text) for text in t.texts]
    pooled = [torch.cat([x[0], x.amax(0), x.mean(0), x.sum(0) / len(x) ** 0.5, x[-1]]) for x in tokens]
    t.compare([nn.functional.normalize(dense(x).tanh(), dim=0) for x in pooled], "--prompt", "query")


def tags(t: Trial) -> None:
    settings = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2, "cls_token_id": 0, "sep_token_id": 2, "local_attention": 7, "global_attn_every_n_layers": 2,
                "norm_bias": True, "mlp_bias": True, "attention_bias": True, "classifier_pooling": "mean", "local_rope_theta": 500.0, "problem_type": "multi_label_classification"}
    model = t.save(lambda size: hf.ModernBertForSequenceClassification(hf.ModernBertConfig(vocab_size=size, **TINY, **hub.LABELS, **settings)), "bpe")
    t.compare([t.run(model, text).sigmoid() for text in t.texts], pick=lambda answer: [x["probability"] for x in sorted(answer["labels"], key=lambda x: x["label"])])


def masked(t: Trial) -> None:
    model = t.save(lambda size: hf.RobertaForMaskedLM(hf.RobertaConfig(vocab_size=size, type_vocab_size=1, max_position_embeddings=130, **TINY)), "bpe")
    t.compare([t.run(model.roberta, text).mean(0) for text in t.texts])


def through_onnx(t: Trial) -> None:
    model = t.save(lambda size: hf.MPNetModel(hf.MPNetConfig(vocab_size=size, pad_token_id=1, **TINY)), "wordpiece", "mean")
    t.export(model, zoo.TEXT[:2])
    t.compare([nn.functional.normalize(t.run(model, text).mean(0), dim=0) for text in t.texts])


def parse_spec(text: bytes) -> dict[str, Any]:
    return yaml.safe_load(text.replace(b" 1e-", b" 1.0e-"))  # PyYAML takes a number without a point for text


def follow_training(t: Trial, spec: dict[str, Any], parameters: list[Tensor], logits: Callable[[list[str]], Tensor]) -> None:
    """Each epoch is one step."""
    spec["train"] = {"optimizer": "adamw", "lr": 0.002, "weight_decay": 0.01, "batch": 32, "epochs": STEPS}
    (t.folder / "tuned.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    epochs = product.train(t.folder / "tuned.yaml", t.folder / "rows.csv", t.folder / "net/model.safetensors", t.folder / "tuned.safetensors")
    optimiser, losses = torch.optim.AdamW(parameters, lr=0.002, weight_decay=0.01), []
    for _ in range(STEPS):
        loss = nn.functional.cross_entropy(logits([text for text, _ in t.rows[:32]]), torch.tensor([int(label == "spam") for _, label in t.rows[:32]]))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    if not np.allclose(got := [epoch["loss"] for epoch in epochs], losses, rtol=2e-3):
        raise RuntimeError(f"the losses are {got}, not {losses}")


def import_for_training(t: Trial) -> None:
    with (t.folder / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("review", "label"), *t.rows[:32]])
    t.kiln("import", "hub", "-o", "net")


def tune_classifier(t: Trial) -> None:
    model = t.save(lambda size: hf.RobertaForSequenceClassification(hf.RobertaConfig(vocab_size=size, id2label={0: "ham", 1: "spam"}, **TINY)), "bpe")
    import_for_training(t)
    spec = parse_spec((t.folder / "net/model.yaml").read_bytes())
    follow_training(t, spec, list(model.parameters()), lambda texts: torch.stack([t.run(model, text) for text in texts]))


def tune_head(t: Trial, freeze: bool) -> None:
    model = t.save(lambda size: hf.BertModel(hf.BertConfig(vocab_size=size, **TINY)), "wordpiece", "mean")
    import_for_training(t)
    spec = parse_spec(t.kiln("init", "rows.csv", "--target", "label", "--from", "net", "--freeze" if freeze else "--no-freeze"))
    head = nn.ModuleDict({"head_norm": nn.BatchNorm1d(32, eps=0.001), "head": nn.Linear(32, 2)})
    with safetensors.safe_open(path := t.folder / "net/model.safetensors", "pt") as file:  # so that both start from one head
        tensors, metadata = {name: file.get_tensor(name).clone() for name in file.keys()}, file.metadata()  # noqa: SIM118
    safetensors.torch.save_file(tensors | head.state_dict(), path, metadata)

    def logits(texts: list[str]) -> Tensor:
        return head["head"](head["head_norm"](nn.functional.normalize(torch.stack([t.run(model, text).mean(0) for text in texts]))))

    follow_training(t, spec, [*head.parameters(), *([] if freeze else model.parameters())], logits)


CHECKS: dict[str, Callable[[Trial], None]] = {
    "reranker": reranker, "modules": modules, "tags": tags, "masked": masked, "onnx": through_onnx,
    "tune-classifier": tune_classifier, "tune-head": partial(tune_head, freeze=True), "tune-all": partial(tune_head, freeze=False),
}


def main(data: Path, names: list[str]) -> int:
    warnings.simplefilter("ignore")
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    if names[:1] == ["--minilm"]:
        trial = Trial(data, Path(names[1]))
        trial.export(trial.save(hub.ENTRIES["bert"].build, "wordpiece", "mean"), zoo.TEXT)
        return 0
    return hub.check_each(names or list(CHECKS), lambda name, folder: CHECKS[name](Trial(data, folder)))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]) if sys.argv[1:] else __doc__)
