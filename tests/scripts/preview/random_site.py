"""A generated control repository that reads its files in every way that a compile can, and random edits to it."""

import json

MODULES = [f"m{number}" for number in range(6)]
HOSTS = [f"n{number}" for number in range(8)]
ROLES = ["web", "db", "mail", "idle"]
KEYS = [f"{module}::{name}" for module in MODULES for name in ("word", "list", "kept")] + ["shelved", "spare"]
PINS = ["v1", "v2", "v3"]

# Each is a statement of MODULE's, which may use the code and files of OTHER.
USES = [
    "include OTHER::part",
    "OTHER::thing { 'ID': }",
    "notify { 'ID': message => defined('OTHER::maybe') }",
    "notify { 'ID': message => template('OTHER/a.erb') }",
    "notify { 'ID': message => epp('OTHER/a.epp') }",
    "notify { 'ID': message => file('OTHER/maybe', 'OTHER/text') }",
    "notify { 'ID': message => String(find_template('OTHER/maybe.erb') =~ Undef) }",
    "file { '/ID': source => ['puppet:///modules/OTHER/maybe', 'puppet:///modules/OTHER/text'] }",
    "file { '/ID': source => 'puppet:///modules/OTHER/tree', recurse => true }",
    "notify { 'ID': message => OTHER::plain() }",
    "notify { 'ID': message => String(5 =~ OTHER::Outer) }",
    "notify { 'ID': message => OTHER::typed(5) }",
    "notify { 'ID': message => OTHER::remembering() }",
    "notify { 'ID': message => OTHER_old() }",
    "notify { 'ID': message => lookup('OTHER::list', Array, 'unique', []).join(' ') }",
    "notify { 'ID': message => lookup('shelved', Any, first, none) }",
    "OTHER_gadget { 'ID': size => 1 }",
    "include pinned",
]

FUNCTION = """\
Puppet::Functions.create_function(:'MODULE::%s') do
  %s
end
"""
TYPED = """dispatch(:fits) { param 'MODULE::Outer', :value }
  dispatch(:misses) { param 'Any', :value }
  def fits(_) = 'fits WORD'
  def misses(_) = 'misses'"""
# What it has read for one node serves for all that follow.
REMEMBERING = """def remembering
    require 'MODULE_helper'
    files = File.expand_path('../../../../files', __dir__)
    $MODULE ||= [File.read("#{files}/kept"), File.exist?("#{files}/flag"), Dir["#{files}/parts/*"].size,
                 call_function('lookup', 'MODULE::kept', nil, nil, 'none'), call_function('file', 'MODULE/given')]
    [*$MODULE, HELPER_MODULE, 'WORD'].join(' ')
  end"""
BACKEND = """\
Puppet::Functions.create_function(:shelf) do
  def shelf(key, options, context)
    path = "#{options['path']}/#{key}.json"
    context.not_found unless File.exist?(path)
    context.cached_file_data(path) { |text| JSON.parse(text) }
  end
end
"""

# By path within a module: its kind of file, whether a site starts with it, and its text.
MODULE_FILES = {
    "manifests/init.pp":
        ("manifests", True, "class MODULE ($word = WORD) {\nnotify { MODULE: message => $word }\nUSES}"),
    "manifests/part.pp": ("manifests", True, "class MODULE::part {\nnotify { 'MODULE part WORD': }\nUSES}"),
    "manifests/thing.pp": ("manifests", True, "define MODULE::thing { notify { \"${title} WORD\": } }"),
    "manifests/maybe.pp": ("manifests", False, "class MODULE::maybe { }"),
    "functions/plain.pp": ("manifests", True, "function MODULE::plain() { 'WORD' }"),
    "types/outer.pp": ("manifests", True, "type MODULE::Outer = Variant[Boolean, OTHER::Inner]"),
    "types/inner.pp": ("manifests", True, "type MODULE::Inner = Integer[DIGIT]"),
    "templates/a.erb": ("templates", True, "WORD <%= scope.function_template(['MODULE/b.erb']) %>"),
    "templates/b.erb": ("templates", True, "WORD <%= @hostname %>"),
    "templates/a.epp": ("templates", True, "WORD <%= $facts[hostname] %>"),
    "templates/maybe.erb": ("templates", False, "WORD"),
    **{f"files/{name}": ("files", True, "WORD") for name in ("text", "kept", "given", "tree/a", "parts/a")},
    **{f"files/{name}": ("files", False, "WORD") for name in ("maybe", "flag", "tree/b/c", "parts/b")},
    "hiera.yaml": ("hierarchy", True, "version: 5\nhierarchy: [{name: WORD, path: LEVEL.yaml}]"),
    "data/a.yaml": ("data", True, "MODULE::list: [WORD]\nMODULE::kept: WORD"),
    "data/b.yaml": ("data", False, "MODULE::list: [WORD]"),
    "lib/puppet/functions/MODULE/typed.rb": ("ruby", True, FUNCTION % ("typed", TYPED)),
    "lib/puppet/functions/MODULE/remembering.rb": ("ruby", True, FUNCTION % ("remembering", REMEMBERING)),
    "lib/puppet/functions/MODULE/plain.rb": ("ruby", False, FUNCTION % ("plain", "def plain = 'WORD'")),
    "lib/puppet/parser/functions/MODULE_old.rb":
        ("ruby", True, "Puppet::Parser::Functions.newfunction(:MODULE_old, type: :rvalue) { |_| 'WORD' }"),
    "lib/MODULE_helper.rb": ("ruby", True, "HELPER_MODULE = 'WORD'"),
    "lib/m5_helper.rb": ("ruby", False, "HELPER_m5 = 'WORD from MODULE'"),
    "lib/puppet/type/MODULE_gadget.rb":
        ("ruby", True, "Puppet::Type.newtype(:MODULE_gadget) { newparam(:name); newparam(:SIZE) }"),
    "metadata.json": ("manifests", False, '{"name": "a-MODULE", "version": "1.0.DIGIT"}'),
}

LEVELS = [
    "{name: node, path: 'nodes/%{facts.hostname}.yaml'}",
    "{name: role, path: 'roles/%{facts.role}.json', data_hash: json_data}",
    "{name: parts, glob: 'parts/*.yaml'}",
    "{name: shelf, path: shelf, lookup_key: shelf}",
    "{name: common, path: common.yaml}",
]


class RandomSite:
    def __init__(self, root, random, pinned_source):
        self.root, self.random, self.pinned_source = root, random, pinned_source
        self.files = {}
        for module in MODULES:
            for path, (kind, present, text) in MODULE_FILES.items():
                self.files.setdefault(f"site/{module}/{path.replace('MODULE', module)}",
                                      (kind, present, lambda module=module, text=text: self.fill(text, module)))
        self.files["site/m5/lib/m5_helper.rb"] = ("ruby", True, lambda: self.fill("HELPER_m5 = 'WORD'", "m5"))
        self.files["site/m0/lib/puppet/functions/shelf.rb"] = ("ruby", True, lambda: BACKEND + f"# {self.word()}")
        self.add_environment()
        for path, (_, present, make) in self.files.items():
            if present:
                self.write(path, make())

    def add_environment(self):
        def add(kind, make, present=(), absent=()):
            self.files.update({path: (kind, path in present, make) for path in (*present, *absent)})

        add("hierarchy", self.hierarchy, ["hiera.yaml"])
        add("hierarchy", lambda: f"modulepath = site:modules\n# {self.word()}", ["environment.conf"])
        add("manifests", self.main_manifest, ["manifests/site.pp"])
        add("manifests", lambda: f"notify {{ 'everywhere {self.word()}': }}", absent=["manifests/more/extra.pp"])
        add("data", self.data, ["data/common.yaml", "data/parts/a.yaml", "data/nodes/n0.yaml", "data/roles/web.json"],
            ["data/parts/b.yaml", *(f"data/nodes/{host}.yaml" for host in HOSTS[1:4]), "data/roles/db.json"])
        add("data", lambda: json.dumps(self.word()), ["data/shelf/shelved.json"], ["data/shelf/m1::word.json"])
        add("inventory", self.inventory_node, [f"inventory/nodes/{host}.example.com.yml" for host in HOSTS])
        add("inventory", self.inventory_class, ["inventory/classes/a.yml", "inventory/classes/b.yml"])
        add("Puppetfile", lambda: f"mod 'pinned', git: '{self.pinned_source}', tag: '{self.random.choice(PINS)}'",
            ["Puppetfile"])

    def word(self):
        return f"w{self.random.randrange(1000)}"

    def fill(self, text, module):
        choice = self.random.choice
        uses = "".join(choice(USES).replace("OTHER::Outer", "TYPE::Outer").replace("ID", f"{module} {self.word()}")
                       .replace("TYPE", choice(MODULES).upper()).replace("OTHER", choice(MODULES)) + "\n"
                       for _ in range(3))
        text = text.replace("OTHER::Inner", f"{choice(MODULES).upper()}::Inner").replace("USES", uses)
        for name in ("Outer", "Inner"):
            text = text.replace(f"MODULE::{name}", f"{module.upper()}::{name}")
        blanks = {"MODULE": module, "WORD": self.word(), "DIGIT": choice("2389"), "LEVEL": choice("aab"),
                  "SIZE": choice(["size"] * 9 + ["width"])}
        for blank, value in blanks.items():
            text = text.replace(blank, value)
        return text

    def hierarchy(self):
        return f"version: 5\nhierarchy: [{', '.join(self.random.sample(LEVELS, self.random.choice([4, 5, 5])))}]"

    def main_manifest(self):
        return "".join(f"node '{host}.example.com' {{ include {self.random.choice(MODULES)} }}\n" for host in HOSTS)

    def data(self):
        def value(key):
            word = self.random.choice(["a", "b", self.word(), "%{lookup('spare')}" if key != "spare" else "c"])
            return [word] if key.endswith("list") else word

        # What Ruby remembers is the same for every node, or the order of the nodes would decide their catalogs.
        keys = self.random.sample([key for key in KEYS if not key.endswith("kept")], 3)
        return json.dumps({key: value(key) for key in sorted(keys)})

    def inventory_node(self):
        return json.dumps({"classes": self.random.sample("ab", self.random.randrange(2))})

    def inventory_class(self):
        module = self.random.choice(MODULES)
        return json.dumps({"applications": [f"{module}::part"], "parameters": {f"{module}::word": self.word()}})

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).unlink(missing_ok=True)
        (self.root / path).write_text(text + "\n")

    def edit(self):
        """Makes one edit, and gives its kind of file, its action and its path."""
        kind = self.random.choice(sorted({kind for kind, _, _ in self.files.values()}) + ["manifests", "data", "ruby"])
        paths = [path for path, (other, _, _) in self.files.items() if other == kind]
        absent = [path for path in paths if not (self.root / path).exists()]
        action = self.random.choice(["change"] * 4 + ["add", "add", "delete", "rename", "link", "break"])
        if absent == paths or (action == "add" and absent):
            action, path = "add", self.random.choice(absent)
        else:
            action, path = action.replace("add", "change"), self.random.choice([p for p in paths if p not in absent])
        if action == "delete":
            (self.root / path).unlink()
        elif action == "rename":
            target = self.root / self.random.choice([*(p for p in absent if p[-3:] == path[-3:]), path + ".old"])
            target.parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).rename(target)
        elif action == "link" and not path.endswith(".rb"):
            target = f"elsewhere/{self.word()}"
            self.write(target, self.files[path][2]())
            self.files[target] = (kind, False, self.files[path][2])
            (self.root / path).unlink()
            (self.root / path).symlink_to("../" * path.count("/") + target)
        else:
            self.write(path, self.files[path][2]() + ("\n<% } ] 'end" if action == "break" else ""))
        return kind, action, path
