"""Ways for a run to fail, with the one cause that `reports --failed` must find for each, whoever the agent is."""

from pathlib import Path

RECORDING = Path(__file__).with_name("failing_runs.json")

# The main manifest; then the cause's kind, a part of its message, and its line in that manifest.
CASES = {
    "function": ("\n\nfail(\"no role for ${trusted['certname']}\")", "compile", "no role for", 3),
    "syntax": ("\nnotify { a: ]", "compile", "yntax error", 2),
    "duplicate": ("notify { a: }\nnotify { a: }", "compile", "already declared", 2),
    "cycle": ("notify { a: } -> notify { b: } -> Notify[a]", "error", "Found 1 dependency cycle", None),
    "resource": ("\nexec { \"/bin/false ${trusted['certname']}\": }\n-> notify { after: }", "resource",
                 "returned 1", 2),
    "source": ("file { '/tmp/absent': source => 'puppet:///modules/m/absent', recurse => true }", "resource",
               "Could not retrieve", 1),
}
# The first finds no cached catalog, and the other failed compiles fall back on that of the second.
ORDER = ["function", "resource", "syntax", "duplicate", "source", "cycle"]
