<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:abstractNum w:abstractNumId="0">{{bullets}}</w:abstractNum>
<w:abstractNum w:abstractNumId="1">{{numbers}}</w:abstractNum>
{{lists}}
</w:numbering>
