bunraku_component(console USES preview rollout)
bunraku_embed(console console::kStyle assets/console.css)
bunraku_embed(console console::kScript assets/console.js)
bunraku_embed(console console::kIcon assets/icon.svg)
