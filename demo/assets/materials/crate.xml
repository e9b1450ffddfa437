<material texture="planks.tga"/>
