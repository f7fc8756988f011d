bunraku_component(pipeline USES ruby classify store client)
