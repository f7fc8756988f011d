#pragma once

#include "preview/why/answer.h"

namespace bunraku::preview {

/// Hides whatever `answer`, which real eyaml values gave, does not share with the `control`; and `secrets`, wherever
/// they are. See EncryptedValues.
void conceal_derived_values(Answer& answer, const Answer& control, const Array& secrets);

}  // namespace bunraku::preview
