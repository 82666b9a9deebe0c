<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><dimension ref="A1:{{last}}"/>
<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols>{{columns}}</cols>
<sheetData>{{rows}}</sheetData>
<autoFilter ref="A1:{{last}}"/><pageSetup fitToHeight="0"/>
</worksheet>
