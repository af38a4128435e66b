import ast
import subprocess
import sys

from tools.mutation.changes import mutants, tex_mutants


def test_each_part_of_a_formula_is_mutated_once():
    tree = ast.parse("other = 7\nbound = sqrt(2 * x[0]) <= y")
    found = mutants(tree, [tree.body[1]])
    assert {ast.unparse(mutant.tree).removeprefix("other = 7\nbound = ") for mutant in found} == {
        "sqrt(2 * x[0]) >= y",
        "2 * x[0] <= y",
        "sqrt(2 / x[0]) <= y",
        "sqrt(3 * x[0]) <= y",
        "sqrt(1 * x[0]) <= y",
    }


def test_each_part_of_some_tex_is_mutated_once_and_its_layout_never():
    found = [tex for _, tex in tex_mutants(r"a \le \sqrt{2}\\[4pt]\text{a-b}\left(")]
    assert [" ".join(tex.partition(r"\\")[0].split()) for tex in found] == [
        r"a \ge \sqrt{2}",
        r"a \le {2}",
        r"a \le \sqrt{3}",
    ]


def test_a_mutant_is_caught_only_if_its_trial_raises(root):
    script = "from tools.mutation.mutants import outcome\n"
    script += "print(outcome(lambda: 1 / 1), outcome(lambda: 1 / 0))"
    fates = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True)
    assert fates.split() == ["survived", "caught"]
