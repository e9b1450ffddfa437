<material texture="grass.tga"/>
