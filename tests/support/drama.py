"""Small scenes with secrets."""

from tests.support.table import scene_with

TRYST = "Ann meets Lise at the mill."


def scene_with_a_secret(guard=0.6, more="", fact="", trust=(), **config):
    relations = "".join(
        f'[[relations]]\nbetween = ["{a}", "{b}"]\ntrust = 70\nfamiliarity = 60\n' for a, b in trust
    )
    secret = f"""
[[facts]]
id = "tryst"
text = "{TRYST}"
known_to = ["ann"]
about = ["where were you", "mill"]
signs = ["Lise"]
guard = {{ ann = {guard} }}
{fact}
"""
    config = {"speaker_strategy": "natural", **config}
    return scene_with("Ann", "Bob", "Cy", more=relations + secret + more, **config)
