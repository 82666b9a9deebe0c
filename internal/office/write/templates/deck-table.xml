<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="{{id}}" name="Table {{id}}"/><p:cNvGraphicFramePr/><p:nvPr/></p:nvGraphicFramePr><p:xfrm>{{place}}</p:xfrm>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl><a:tblPr firstRow="1"/>{{table}}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>
