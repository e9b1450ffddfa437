<material texture="wall.tga"/>
