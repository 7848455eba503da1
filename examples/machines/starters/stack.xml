<?xml version="1.0" encoding="utf-8"?>
<!-- A guard whose patrol a chase interrupts. Copy this file and change the names. -->
<FSM_Machine>
  <FSMtype Probabilistic="NO">STACK_BASED</FSMtype>
  <!-- The name by which the game finds this machine. -->
  <FSMId>StackGuard</FSMId>
  <Fsm>
    <!-- The game is asked for events under this name, once per cycle. -->
    <Callback>Senses</Callback>
    <States>
      <!-- The machine starts in its initial state. -->
      <State Initial="YES">
        <S_Name>PATROL</S_Name>
        <!-- Given on each cycle in this state, on entering it and on leaving it. NULL is no action. -->
        <S_Action>WALK_ROUTE</S_Action>
        <S_inAction>NULL</S_inAction>
        <S_outAction>NULL</S_outAction>
        <!-- The path of a machine that runs inside this state, if any. -->
        <S_Fsm></S_Fsm>
        <!-- Only a state with a higher priority can interrupt this one. -->
        <S_Priority>0</S_Priority>
      </State>
      <State Initial="NO">
        <S_Name>CHASE</S_Name>
        <S_Action>RUN_AT_ENEMY</S_Action>
        <S_inAction>DRAW_SWORD</S_inAction>
        <S_outAction>SHEATHE_SWORD</S_outAction>
        <S_Fsm></S_Fsm>
        <S_Priority>1</S_Priority>
      </State>
    </States>
    <Transitions>
      <!-- A state's transitions are tried from the top of the file down. -->
      <Transition>
        <T_Name>SPOT</T_Name>
        <T_Origin>PATROL</T_Origin>
        <T_Destination>CHASE</T_Destination>
        <T_Action>SHOUT</T_Action>
        <Events>
          <!-- STACKABLE suspends the origin. It resumes on the first cycle whose event the destination does not list. -->
          <Event><ID>ENEMY_SEEN</ID><Type>STACKABLE</Type></Event>
        </Events>
      </Transition>
      <Transition>
        <T_Name>KEEP_CHASING</T_Name>
        <T_Origin>CHASE</T_Origin>
        <T_Destination>CHASE</T_Destination>
        <T_Action>NULL</T_Action>
        <Events>
          <!-- List as many events as should take this transition. -->
          <Event><ID>ENEMY_SEEN</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
    </Transitions>
  </Fsm>
</FSM_Machine>
