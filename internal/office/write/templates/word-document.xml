<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing">
<w:body>{{body}}
<w:sectPr><w:footerReference w:type="default" r:id="{{footer}}"/><w:pgSz w:w="{{width}}" w:h="{{height}}"/>
<w:pgMar w:top="{{margin}}" w:right="{{margin}}" w:bottom="{{margin}}" w:left="{{margin}}" w:header="600" w:footer="600" w:gutter="0"/></w:sectPr>
</w:body></w:document>
