<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>{{text}}</a:txBody>
<a:tcPr anchor="ctr"><a:lnL w="0"><a:noFill/></a:lnL><a:lnR w="0"><a:noFill/></a:lnR><a:lnT w="0"><a:noFill/></a:lnT><a:lnB w="6350"><a:solidFill><a:srgbClr val="CBD2D9"/></a:solidFill></a:lnB>{{fill}}</a:tcPr></a:tc>
