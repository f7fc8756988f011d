#pragma once

#include "preview/fleet.h"
#include "preview/why/answer.h"
#include "preview/why/why.h"

namespace bunraku::preview {

/// What one compile of the node says about the question.
struct Explained {
  Answer answer;
  bool is_answered = true;     ///< If not, the answer has only its `failure`.
  bool is_about_code = false;  ///< The failure is an error of the code or its data, and not of the question.
  std::string errors;          ///< Their names and locations.

  const std::string& ending() const { return errors; }
};

Explained compile_and_explain(NodeCompiler& code, const CodeTree& tree, const Question& question);

}  // namespace bunraku::preview
