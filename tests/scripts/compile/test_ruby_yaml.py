"""What our reader makes of the YAML that Ruby loads is what Psych makes of it."""

import json
import random
import unittest

from rig import PROGRAM, SEED, output_of, scratch_directory, write

# Psych reads a StringIO itself.
COMPARE = """
require 'json'
require 'stringio'
Puppet::Functions.create_function(:against_psych) do
  def against_psych(path)
    texts = JSON.parse(File.read(path))
    differing = texts.product([true, false]).reject do |text, aliases|
      outcome(text, aliases) == outcome(StringIO.new(text), aliases)
    end
    JSON.generate([differing, texts.count { |text| Bunraku::Native.parse_plain_yaml(text, true) }])
  end

  def outcome(source, aliases)
    describe(YAML.safe_load(source, aliases: aliases, permitted_classes: [Symbol]), {}.compare_by_identity)
  rescue StandardError => e
    [e.class, e.message]
  end

  # An object that can change is given a number, so that sharing shows.
  def describe(data, numbers)
    return Marshal.dump(data) if data.frozen?
    return numbers[data] if numbers.key?(data)

    numbers[data] = numbers.size
    [data.class, data.is_a?(Enumerable) ? data.to_a.map { |part| describe(part, numbers) } : Marshal.dump(data)]
  end
end
"""
PIECES = ["0", "1", "7", "8", "59", "2024", "-", "+", ".", ".", ":", "_", ",", "e", "E", "x", "b", "o", "a", "T", "Z",
          " ", "~", "null", "yes", "No", "oN", "true", "falſe", "yeſ", "inf", "NaN", "é", "\n\n  ", "-01", "/", "<<",
          "=", "123456789"]
LEAVES = ["a", "b", "c", "1", "01", "1.0", "no", "~", "''", "'1'", '"\\0\\u00e9"', "<<", "'<<'", "*x", "*y"]
TEXTS = ["", "---", "a", "[a", "\ufeffa: 1", "a: 1\n\ufeffb: 2", "a: 1\n---\nb: [", "  a: 1\nb: 2", "a: 1\n...\n]",
         "%YAML 1.1\n---\na: 1", "%YAML 2.0\n---\na: 1", "a: |\n  1\nb: >-\n  no", "a: \x00", "a: 1\r\nb: 2\r\n",
         "&a [*a]", "[&a [&a x, *a], *a]", "{&k <<: {a: 1}, *k : {b: 2}}", "!!set {a}", "!!omap [a: 1]", "[! 1]",
         "[9223372036854775808, 0.1234567890123456789, -0, -0.0, 1., .5, .e+1, 0x_]", "{? [a]: 1, ? [a]: 2}",
         "[" * 100 + "]" * 100]


def node(chance, depth=0):
    kind = chance.random() - 0.2 * depth
    if kind < 0 and depth > 0:
        text = chance.choice(LEAVES)
    elif chance.random() < 0.4:
        text = "[" + ", ".join(node(chance, depth + 2) for _ in range(chance.randrange(4))) + "]"
    else:
        keys = [chance.choice(LEAVES) for _ in range(chance.randrange(4))]
        text = "{" + ", ".join(f"{key} : {node(chance, depth + 2)}" for key in keys) + "}"
    return text if text.startswith("*") else chance.choice(["&x ", "&y ", "", "", "", ""]) + text


class SameAsPsych(unittest.TestCase):
    def read_by_us(self, texts):
        root = scratch_directory()
        write(root / "modules/m/lib/puppet/functions/against_psych.rb", COMPARE)
        code = f"notify {{ 'n': message => against_psych('{write(root / 'texts.json', json.dumps(texts))}') }}"
        catalog = output_of([PROGRAM, "compile", "n", "--facts", write(root / "facts.json", "{}"), "-e", code,
                             "--confdir", root, "--vardir", root / "var", "--modulepath", root / "modules"], status=0)
        differing, count = json.loads(json.loads(catalog)["resources"][-1]["parameters"]["message"])
        self.assertEqual(differing, [])
        return count

    def test_documents(self):
        self.assertGreater(self.read_by_us(TEXTS), 3)

    def test_scalars(self):
        chance = random.Random(SEED)
        texts = ["- " + "".join(chance.choices(PIECES, k=chance.randint(1, 5))) for _ in range(6000)]
        self.assertGreater(self.read_by_us(texts), 3000)

    def test_aliases_merges_and_repeated_keys(self):
        chance = random.Random(SEED)
        texts = [f"[&x {{a: one, b: [two]}}, &y {chance.choice(LEAVES[:-2])}, {node(chance)}, {node(chance)}]"
                 for _ in range(2000)]
        self.assertGreater(self.read_by_us(texts), 500)
