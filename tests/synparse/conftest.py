import pytest

import synparse


@pytest.fixture(scope="session")
def whole_model(sample, tmp_path_factory):
    """A model with function tags and empty elements: the sample's, with its subjects marked."""
    folder, text = tmp_path_factory.mktemp("whole"), (sample / "train.mrg").read_text("utf-8")
    text = text.replace("(S (NP ", "(S (NP-SBJ ").replace("(S (VP ", "(S (NP-SBJ (-NONE- *)) (VP ")
    (folder / "train.mrg").write_text(text, "utf-8")
    synparse.train_parser(folder / "train.mrg", splits=2, grammars=1).save(folder / "whole.model")
    return folder / "whole.model"
