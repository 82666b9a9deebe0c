<p:sp><p:nvSpPr><p:cNvPr id="{{id}}" name="Text {{id}}"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph {{kind}}/></p:nvPr></p:nvSpPr>
  <p:spPr>{{place}}</p:spPr>
  <p:txBody><a:bodyPr/><a:lstStyle></a:lstStyle>{{text}}</p:txBody></p:sp>
