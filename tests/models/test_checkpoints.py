"""Other people's files: telling what they are, asking what they leave open, and fetching them."""

import argparse
import functools
import hashlib
import http.server
import threading
from dataclasses import replace

import pytest
import torch

import boxwright
from boxwright import BoxwrightError
from boxwright.cli import main
from boxwright_core.errors import Unsettled
from boxwright_core.models import downloads
from boxwright_core.models.weights import read_weights
from tests.parity.cases import checkpoint_of

checkpoint_of = functools.cache(checkpoint_of)


@pytest.fixture
def saved(tmp_path):
    def save(name, **changes):
        torch.save(checkpoint_of(name) | changes, tmp_path / "file.pth")
        return tmp_path / "file.pth"

    return save


def test_an_unknown_sign_of_the_heading_is_asked_for(saved):
    path = saved("mmdet3d_votenet_sunrgbd", meta={"mmdet3d_version": "0.15.0"})
    with pytest.raises(Unsettled, match=r"file\.pth.*set heading to anticlockwise or clockwise"):
        boxwright.load_model("votenet", path)
    with pytest.raises(BoxwrightError, match="not 'left'"):
        read_weights(path, {"heading": "left"})
    assert read_weights(path, {"heading": "clockwise"}).card.architecture["yaw_per_heading"] == -1
    path = saved("mmdet3d_votenet_sunrgbd", meta={"mmdet3d_version": "1.0.0rc4"})
    assert read_weights(path).card.architecture["yaw_per_heading"] == 1


def test_mmdetection3d_before_0_6(saved):
    state = dict(checkpoint_of("mmdet3d_votenet_sunrgbd")["state_dict"])
    for kind in ("weight", "bias"):
        scores, box = (
            state.pop(f"bbox_head.conv_pred.conv_{part}.{kind}") for part in ("cls", "reg")
        )
        state[f"bbox_head.conv_pred.conv_out.{kind}"] = torch.cat([scores[:2], box, scores[2:]])
    state = {key.replace("shared_convs.layer", ""): tensor for key, tensor in state.items()}
    old = read_weights(saved("mmdet3d_votenet_sunrgbd", state_dict=state))
    new = read_weights(saved("mmdet3d_votenet_sunrgbd"), {"heading": "clockwise"})
    assert old.card == new.card
    torch.testing.assert_close(old.tensors, new.tensors)


def test_the_count_of_candidates(saved):
    def candidates(path, **settings):
        return read_weights(path, settings).card.architecture["candidates"]

    assert (
        candidates(saved("groupfree_scannet_l6_o256", config=argparse.Namespace(num_target=512)))
        == 512
    )
    name = "mmdet3d_groupfree_scannet_l6_o256"
    assert candidates(saved(name, meta={"config": "head = dict(\n num_proposal=512)"})) == 512
    path = saved(name)
    assert candidates(path) == 256
    assert candidates(path, candidates="512") == 512
    with pytest.raises(BoxwrightError, match="candidates"):
        candidates(path, candidates=5000)
    with pytest.raises(BoxwrightError, match="no setting 'colour'"):
        candidates(path, colour=1)


def test_a_wrong_or_damaged_file_is_refused_with_the_cause(saved):
    state = checkpoint_of("brnet_scannet")["state_dict"]
    assert boxwright.load_model(None, saved("brnet_scannet")).card.model == "brnet"
    with pytest.raises(BoxwrightError, match="it is for brnet, not votenet"):
        boxwright.load_model("votenet", saved("brnet_scannet"))
    key = "roi_head.roi_extractor.reduce_dim.bias"
    for broken, cause in (
        ({k: v for k, v in state.items() if k != key}, "lacks the tensor reduce.bias"),
        (state | {key: state[key] * torch.nan}, "not finite"),
        (state | {key: state[key][:5]}, "has the shape"),
        ({"encoder.weight": torch.ones(3)}, "no model that Boxwright has"),
    ):
        with pytest.raises(BoxwrightError, match=cause):
            read_weights(saved("brnet_scannet", state_dict=broken))
    (path := saved("brnet_scannet")).write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(BoxwrightError, match="truncated"):
        read_weights(path)


@pytest.fixture
def zoo(saved, monkeypatch):
    """One published checkpoint on a local server, with the list of what was asked of that."""
    data, requests = bytearray(saved("mmdet3d_votenet_sunrgbd").read_bytes()), []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200 if data else 404)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/w-{hashlib.sha256(data).hexdigest()[:8]}.pth"
        entry = replace(downloads.find_published("votenet-sunrgbd"), url=url)
        monkeypatch.setattr(downloads, "PUBLISHED", (entry,))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield entry, data, requests
        server.shutdown()


def models(*arguments):
    with pytest.raises(SystemExit) as status:
        main(["models", *arguments])
    return status.value.code


def test_a_download_waits_for_the_licence_to_be_accepted(zoo, capsys):
    entry, _, requests = zoo
    assert models() == 0 and entry.name in capsys.readouterr().out
    assert models("--download", entry.name) == 1 and "non-commercial" in capsys.readouterr().err
    assert requests == []
    assert models("--download", entry.name, "--accept-licence") == 0
    assert boxwright.load_model("votenet", entry.name).card.architecture["yaw_per_heading"] == 1
    assert models("--download", entry.name, "--accept-licence") == 1 and len(requests) == 1


def test_a_download_reports_progress_and_is_checked(zoo, tmp_path):
    (entry, data, _), shares = zoo, []
    downloads.download(entry, tmp_path / "whole", shares.append)
    assert len(shares) > 2 and shares == sorted(shares) and shares[-1] == 1
    data[1000] ^= 1
    with pytest.raises(BoxwrightError, match="checksum is wrong"):
        downloads.download(entry, tmp_path / "bad", shares.append)
    data.clear()
    with pytest.raises(BoxwrightError, match="404"):
        downloads.download(entry, tmp_path / "bad", shares.append)
    assert not (tmp_path / "bad").exists()
