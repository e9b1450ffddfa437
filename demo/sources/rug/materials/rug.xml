<material texture="rug.tga"/>
