bunraku_component(preview USES pipeline deploy)
bunraku_embed(preview html::kBaseStyle html/base.css)
bunraku_embed(preview preview::kPageStyle diff/page.css)
