<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="Hearth"><a:themeElements>
<a:clrScheme name="Hearth">
  <a:dk1><a:srgbClr val="1F2933"/></a:dk1>
  <a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
  <a:dk2><a:srgbClr val="616E7C"/></a:dk2>
  <a:lt2><a:srgbClr val="F2F5F8"/></a:lt2>
  <a:accent1><a:srgbClr val="1F4E79"/></a:accent1>
  <a:accent2><a:srgbClr val="E08A3C"/></a:accent2>
  <a:accent3><a:srgbClr val="3E8E7E"/></a:accent3>
  <a:accent4><a:srgbClr val="8C5A9E"/></a:accent4>
  <a:accent5><a:srgbClr val="B5483A"/></a:accent5>
  <a:accent6><a:srgbClr val="7B8794"/></a:accent6>
  <a:hlink><a:srgbClr val="1F4E79"/></a:hlink>
  <a:folHlink><a:srgbClr val="616E7C"/></a:folHlink>
</a:clrScheme>
<a:fontScheme name="Hearth"><a:majorFont><a:latin typeface="Calibri"/><a:ea typeface=""/><a:cs typeface=""/></a:majorFont><a:minorFont><a:latin typeface="Calibri"/><a:ea typeface=""/><a:cs typeface=""/></a:minorFont></a:fontScheme>
<a:fmtScheme name="Hearth">
<a:fillStyleLst><a:solidFill><a:schemeClr val="phClr"/></a:solidFill><a:solidFill><a:schemeClr val="phClr"/></a:solidFill><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:fillStyleLst>
<a:lnStyleLst><a:ln w="9525"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln><a:ln w="9525"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln><a:ln w="9525"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln></a:lnStyleLst>
<a:effectStyleLst><a:effectStyle><a:effectLst/></a:effectStyle><a:effectStyle><a:effectLst/></a:effectStyle><a:effectStyle><a:effectLst/></a:effectStyle></a:effectStyleLst>
<a:bgFillStyleLst><a:solidFill><a:schemeClr val="phClr"/></a:solidFill><a:solidFill><a:schemeClr val="phClr"/></a:solidFill><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:bgFillStyleLst>
</a:fmtScheme></a:themeElements></a:theme>
