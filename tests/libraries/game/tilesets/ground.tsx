<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="ground" tilewidth="1" tileheight="1" tilecount="2" columns="2">
 <image source="../tiles/a.png" width="2" height="1"/>
</tileset>
