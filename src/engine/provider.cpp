#include "engine/provider.h"

namespace bunraku::engine {

Provider* best_provider(const std::vector<Provider*>& providers) {
  Provider* best = nullptr;
  int best_rank = -1;
  for (Provider* provider : providers) {
    const int rank = provider->default_rank();
    if (rank > best_rank && provider->suitable()) {
      best = provider;
      best_rank = rank;
    }
  }
  return best;
}

}  // namespace bunraku::engine
